"""Calling compiled procedures from Python: what gets across, and what is refused."""

import functools
import os
import re
from pathlib import Path

import numpy as np
import pytest

import xomp

pytestmark = pytest.mark.usefixtures("worker")
SOURCE = Path(__file__).with_name("procedures.f90")


@functools.cache
def library():
    return xomp.load(SOURCE).compile()


def read_only(array):
    array.flags.writeable = False
    return array


def output_of(action, path):
    saved = os.dup(1)
    with open(path, "w") as file:
        os.dup2(file.fileno(), 1)
    try:
        action()
    finally:
        os.dup2(saved, 1)
    return path.read_text()


@pytest.mark.parametrize("order", ["F", "C"])
@pytest.mark.parametrize(
    "view", [np.s_[:], np.s_[1::2, ::3], np.s_[::-1, 4:0:-2], np.s_[:0], np.s_[2:3]], ids=str
)
def test_a_kernel_changes_any_view_in_place(order, view):
    whole = np.arange(42.0).reshape((6, 7), order=order)
    expected = whole.copy()
    expected[view] = 2 * expected[view] + np.arange(1, len(whole[view]) + 1)[:, None]
    assert library().scale(whole[view], 2) is None
    np.testing.assert_array_equal(whole, expected)


def test_an_array_is_not_copied():
    whole = np.zeros((4, 5, 6), np.float32)
    for view in whole, whole[1:, 2], whole[3, 4, 5, ...]:
        assert library().address(view) == view.ctypes.data + view.ndim
    assert library().c_address(whole) == whole.ctypes.data


def test_interleaved_views_reach_a_kernel():
    table = np.arange(9, dtype=np.float32).reshape(3, 3)
    library().difference(table[:, 0], table[:, 2])
    assert table.tolist() == [[0, 1, 2], [3, 4, 2], [6, 7, 2]]


def test_intent_in_takes_read_only_memory(tmp_path):
    np.save(tmp_path / "a.npy", np.arange(5.0))
    assert library().total(np.load(tmp_path / "a.npy", mmap_mode="r")) == 10
    assert library().total(np.broadcast_to(1.5, 4)) == 6


def test_explicit_shapes():
    a = np.zeros((2, 6), np.int32, "F")
    library().number(2, a)
    assert a.tolist() == [[1, 3, 5, 7, 9, 0], [2, 4, 6, 8, 10, 0]]
    assert library().corner(2, a.astype(np.float32)) == 4


def test_an_array_result():
    assert library().squares(4).tolist() == [1, 4, 9, 16]
    assert library().squares(-1).shape == (0,)


def test_output_scalars_are_returned_or_written():
    assert library().divide(7, 2) == (False, 3, 1)
    quotient = np.zeros((), np.int32)
    assert library().divide(8, b=np.int64(2), quotient=quotient) == (True, 0)
    assert quotient == 4
    counters = np.array([5, 2**40])
    library().bump(counters[1, ...])
    assert counters.tolist() == [5, 2**40 + 1]


def test_optional_and_value():
    offset, times = library().offset, np.array(3, np.int32)
    assert (offset(1), offset(1, 2), offset(1, None, 5)) == (1, 3, 5)
    assert offset(1, times=times, extra=np.ones(8, np.float32)[::2]) == 15
    assert times == 3


def test_scalars_in_registers():
    assert library().mix(-3, 1j, 2 + 1j, True) == 4 - 2j
    assert library().Twice(1 + 2j) == 2 + 4j


def test_strings():
    assert library().greet("you", 9, "hi") == "hi  you! "
    reply = np.zeros((), "S6")
    library().greet(b"", 6, "ho", reply)
    assert reply == b"ho  ! "


def test_derived_types_are_structured_arrays(tmp_path):
    drift = library().drift
    particles = np.zeros(3, drift.dtypes["p"])
    particles["tag"] = 1, 2, 3
    printed = output_of(lambda: drift(particles[::2]), tmp_path / "out")
    assert particles["position"][:, 1].tolist() == [1, 0, 3]
    assert printed == "1 0.0 1.0 0.0\n3 0.0 3.0 0.0\n"


def test_output_has_been_written_when_a_call_returns(tmp_path):
    assert output_of(lambda: library().SAY(5), tmp_path / "out") == "fortran 5\n"


def test_names():
    assert (library()["shapes.which"](), library()["scalars.which"]()) == (1, 2)
    with pytest.raises(AttributeError, match=r"may be shapes\.which or scalars\.which"):
        library().which()
    with pytest.raises(KeyError, match="no public procedure 'nothing'"):
        library()["nothing"]
    assert repr(library().number) == "<procedure shapes.number(n, a)>"
    assert "divide" in dir(library())


FLOATS, INTEGERS = np.zeros(8, np.float32), np.zeros((2, 5), np.int32, "F")
REFUSALS = [
    ("fixed", [np.zeros(4)], "'a' must have dtype float32, not float64"),
    ("fixed", [np.zeros(4, ">f4")], "'a' must have dtype float32, not >f4"),
    ("fixed", [[0.0] * 4], "'a' must be a NumPy array, not list"),
    ("fixed", [FLOATS.reshape(2, 4)], "'a' must have rank 1, not 2"),
    ("fixed", [FLOATS[:3]], "'a' is declared with shape (4), but has shape (3,)"),
    ("number", [2, INTEGERS.copy("C")], "'a' must be contiguous in Fortran order"),
    ("number", [2, INTEGERS[:, :4]], "'a' is declared with shape (2, 5), but has shape (2, 4)"),
    ("number", [1, INTEGERS], "'a' is declared with shape (1, 3), but has shape (2, 5)"),
    ("number", [2.0, INTEGERS], "'n' must have dtype int32, not float"),
    ("number", [2**31, INTEGERS], "'n' must fit in int32"),
    ("number", [2], "'a' is missing"),
    ("alike", [FLOATS, FLOATS[:7]], "'b' is declared with shape (8), but has shape (7,)"),
    ("packed", [FLOATS[::2]], "'a' must be contiguous"),
    ("fixed", [read_only(FLOATS.copy())], "'a' is read-only"),
    ("fixed", [np.zeros(17, np.uint8)[1:].view(np.float32)], "'a' must be aligned"),
    ("bump", [1], "'x' is written, so it must be a NumPy array of rank 0, not int"),
    ("mix", [0, 0, 0, 1], "'negate' must have dtype bool, not int"),
    ("greet", ["a", 9, "b", np.zeros((), "S8")], "'reply' is declared with length 9"),
    ("say", [1, 2], "takes 1 arguments, not 2"),
    ("grow", [FLOATS], "cannot be called from Python: 'a' is allocatable"),
]


@pytest.mark.parametrize("row", range(len(REFUSALS)), ids=[row[2] for row in REFUSALS])
def test_refusals(row):
    name, arguments, message = REFUSALS[row]
    with pytest.raises(TypeError, match=re.escape(f"{name}: {message}")):
        library()[name](*arguments)


def test_wrong_keywords():
    with pytest.raises(TypeError, match="'m' is not an argument"):
        library().say(m=1)
    with pytest.raises(TypeError, match="'n' is given twice"):
        library().say(1, n=1)


MEMREFS = """
func.func @pick(%a: memref<?x?xf64>, %b: memref<2xf64>, %i: index) -> f64 {
  %x = memref.load %a[%i, %i] : memref<?x?xf64>
  memref.store %x, %b[%i] : memref<2xf64>
  func.return %x : f64
}
llvm.func @first(%p: !llvm.ptr) -> i16 {
  %x = llvm.load %p : !llvm.ptr -> i16
  llvm.return %x : i16
}
"""


def test_ir_functions_take_arrays_too():
    with xomp.loads(MEMREFS, "functions.mlir").compile() as functions:
        pick, b = functions.pick, np.zeros(2)
        assert pick(np.arange(6.0).reshape(2, 3), b, 1) == b[1] == 4
        assert functions.first(np.array([-7], np.int16)) == -7
        with pytest.raises(TypeError, match="'arg0' must be contiguous in C order"):
            pick(np.zeros((2, 3), order="F"), b, 1)
    with pytest.raises(ValueError, match="closed"):
        pick(np.zeros((2, 3)), b, 1)
