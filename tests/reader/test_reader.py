"""Reading IR: errors, limits, and agreement between the quick paths and the plain one."""

import os
import random
import subprocess
import sys

import pytest

from xomp.dialects.diagnostics import CompileError
from xomp.dialects.reader import print_module, read_module, verify_module
from xomp.dialects.text import limits
from xomp.frontend.emit import emit_fir
from xomp.frontend.trim import trim_unused

PROGRAM = """
use omp_lib
use iso_c_binding
integer :: a(4), i
!$omp target teams distribute parallel do map(from: a)
do i = 1, 4
  a(i) = i * omp_sched_dynamic
end do
if (a(1) > 0) print *, a, 0.1_10, 'é'
end
"""


def load(text, *, trim=False):
    module = read_module(trim_unused(text) if trim else text, "in.mlir")
    verify_module(module)
    return module


def error_of(text):
    with pytest.raises(CompileError) as caught:
        load(text)
    return str(caught.value)


@pytest.fixture(scope="module")
def flang_output(tmp_path_factory):
    source = tmp_path_factory.mktemp("source") / "café.f90"
    source.write_text(PROGRAM)
    return emit_fir([source])[0].fir


def test_recalled_lines_equal_parsed_lines(flang_output):
    unrecognisable = flang_output.replace('"(', '" (')
    quick, plain = (print_module(load(t), locations=True) for t in (flang_output, unrecognisable))
    assert quick == plain


def test_trimming_keeps_what_the_program_uses(flang_output):
    whole, trimmed = (list(load(flang_output, trim=trim).walk()) for trim in (False, True))
    assert len(trimmed) < len(whole) / 2

    def work(ops):
        main = next(op for op in ops if op.name == "func.func" and op.sym_name.data == "_QQmain")
        return [op.name for op in main.walk() if op.name not in ("fir.declare", "fir.address_of")]

    assert work(trimmed) == work(whole)


def test_byte_order_mark_and_crlf(flang_output):
    saved = ("\ufeff" + flang_output.replace("\n", "\r\n")).encode()
    assert print_module(load(saved)) == print_module(load(flang_output))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\n  fir.nonsense", "in.mlir:2:3: error: Operation fir.nonsense is not registered"),
        (b"// \xff", "in.mlir:1:4: error: the input is not UTF-8 text"),
        ('"' + "a" * 200, "in.mlir:1:1: error: End of file reached before closing string"),
        ("llvm.func @f()\nllvm.func @f()", 'in.mlir:2:1: error: redefinition of symbol "f"'),
        ("%0 = arith.constant 300 : i8", "in.mlir:1:29: error: Integer value 300 is out of range"),
        ("%0 = arith.constant 1.0e999999999 : f128", "the exponent is out of range"),
        ("%0 = arith.constant dense<[1.0]> : tensor<2xf80>", "Shape mismatch"),
        ('"test.op"() : () -> () loc(#a)\n#a = loc(#a)', "undefined symbol alias '#a'"),
        ('func.func @f() {\n  "test.op"() : () -> ()\n}', "in.mlir:2:3: error: 'test.op' ends a"),
        (
            'func.func @f() {\n call @g() : () -> () loc("a.f90":7:8)\n return\n}',
            "a.f90:7:8: error: 'func.call' does not verify: '@g' could not be found",
        ),
    ],
)
def test_errors_are_located(text, expected):
    assert expected in error_of(text)


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        ("%0 = llvm.load %p atomic release : !llvm.ptr -> i32", "a load cannot release"),
        ("llvm.call @f() : () -> ()", "the call does not match '@f'"),
        ("%0 = llvm.mlir.addressof @g : !llvm.ptr", "'@g' could not be found"),
        ('%0 = "llvm.icmp"(%p, %p) <{predicate = 10}> : (!llvm.ptr, !llvm.ptr) -> i1', "predicate"),
        ('%0 = "llvm.extractvalue"(%p) <{position = array<i64: 0>}> : (!llvm.ptr) -> i1', "bounds"),
        ("llvm.return %p : !llvm.ptr\n^next:", "the function's result type"),
    ],
)
def test_checks_that_xdsl_does_not_make(op, expected):
    error = error_of(f"llvm.func @f(%p: !llvm.ptr) {{\n{op}\nllvm.return\n}}")
    assert error.startswith("in.mlir:2:1: error:")
    assert expected in error


@pytest.mark.parametrize(("otherwise", "valid"), [("^define", True), ("^use", False)])
def test_a_definition_must_dominate_its_uses(otherwise, valid):
    text = f"""func.func @f(%c: i1) -> i32 {{
      cf.cond_br %c, ^define, {otherwise}
    ^use:
      return %x : i32
    ^define:
      %x = arith.constant 1 : i32
      cf.cond_br %c, ^define, ^use
    }}"""
    if valid:
        assert load(text).ops.first.sym_name.data == "f"
    else:
        assert error_of(text).startswith("in.mlir:4:7: error: operand #0 of 'func.return'")


def test_a_function_cannot_use_an_outer_value():
    text = "%x = arith.constant 1 : i32\nfunc.func @f() -> i32 { return %x : i32 }"
    assert "outside an isolated region" in error_of(text)


def nested_ifs(depth):
    return "func.func @f(%c: i1) {\n" + "fir.if %c {\n" * depth + "}\n" * depth + "return\n}"


def test_deep_nesting_is_read_and_printed():
    depth = limits.MAX_REGION_DEPTH - 1
    assert print_module(load(nested_ifs(depth))).count("fir.if") == depth


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (nested_ifs(100_000), "regions are nested over"),
        ("!a = " + "tuple<" * 100_000, "attributes are nested over"),
        ("!a = !llvm." + "array<1 x " * 100_000, "attributes are nested over"),
        ("#a = " + "[" * 100_000, "attributes are nested over"),
        ("#a = loc(" + '"a"(' * 100_000, "attributes are nested over"),
        ("!a0 = i1\n" + "".join(f"!a{i + 1} = tuple<!a{i}>\n" for i in range(999)), "nested over"),
        ("!a0 = i1\n" + "".join(f"!a{i + 1} = tuple<!a{i}, !a{i}>\n" for i in range(60)), "MiB"),
    ],
    ids=["regions", "types", "llvm types", "arrays", "locations", "alias chain", "alias tree"],
)
def test_limits(text, expected):
    assert expected in error_of(text)


def test_input_size_limit(monkeypatch):
    monkeypatch.setattr("xomp.dialects.reader.MAX_INPUT_BYTES", 1 << 20)
    assert "larger than 1 MiB" in error_of(" " * (2 << 20))


@pytest.mark.parametrize("generic", [False, True])
def test_damaged_text_gives_a_located_error(flang_output, generic):
    text = print_module(load(flang_output, trim=True), generic=generic)
    chance = random.Random(0)
    errors = []
    for _ in range(15):
        start = chance.randrange(len(text))
        try:
            load(text[:start] + text[start + chance.randrange(1, 30) :])
        except CompileError as error:
            errors.append(error)
    assert errors
    assert all(error.place for error in errors)


@pytest.mark.parametrize(("switch", "has_lowering"), [("1", True), ("0", False)])
def test_the_plugin_can_be_switched_off(switch, has_lowering):
    command = [sys.executable, "-m", "xdsl.tools.xdsl_opt", "--help"]
    environment = os.environ | {"XOMP_PLUGIN": switch, "COLUMNS": "100000"}
    usage = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert ("omp-lower" in usage.stdout) == has_lowering
