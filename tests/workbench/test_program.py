"""Loading, lowering and running from Python, and what that does to the calling process."""

import gc
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from xdsl.dialects import arith
from xdsl.passes import ModulePass
from xdsl.rewriter import Rewriter

import xomp

in_worker = pytest.mark.usefixtures("worker")
DOCS = Path(__file__).parents[2] / "docs"
ADD = """
subroutine add(a, b)
  integer :: a(4), b
  !$omp target
  a(2) = a(2) + b
  !$omp end target
end
"""
COUNTERS = """
real function total()
  integer, save :: counter = 1
  !$omp threadprivate(counter)
  total = 0
  !$omp parallel num_threads(3) reduction(+: total)
  counter = counter + 1
  total = counter
  !$omp end parallel
end
"""


def python(script):
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)


def test_importing_xomp_does_not_import_xdsl():
    assert python("import sys, xomp.cli; print('xdsl' in sys.modules)").stdout == "False\n"


@pytest.mark.parametrize("name", xomp.__all__)
def test_a_public_name_exists_and_is_documented(name):
    assert getattr(xomp, name) is not None
    assert re.search(rf"`(xomp\.)?{name}\b", (DOCS / "python-api.md").read_text())


class SubtractInstead(ModulePass):
    name = "subtract-instead"

    def apply(self, ctx, op):
        for add in [inner for inner in op.walk() if isinstance(inner, arith.AddiOp)]:
            Rewriter.replace_op(add, arith.SubiOp(*add.operands))


@in_worker
def test_a_pass_between_stages_changes_the_compiled_code():
    program = xomp.loads(ADD, level=0).lower(until="omp-classify-kernels")
    assert "kernel_type(generic)" in str(program)
    a = np.zeros(4, np.int32)
    program.apply(SubtractInstead()).compile().add(a, 5)
    assert a.tolist() == [0, -5, 0, 0]
    assert "omp.target " not in str(program)


@in_worker
def test_several_files_with_options(tmp_path):
    (tmp_path / "half.c").write_text("int half(int x) { return x / 2; }")
    (tmp_path / "my file.F90").write_text(
        "integer function f()\ninterface\ninteger function half(x) bind(c)\n"
        "integer, value :: x\nend\nend interface\nf = half(N)\nend"
    )
    files = tmp_path / "my file.F90", str(tmp_path / "half.c")
    assert xomp.load(*files, defines=["N=14"], device="host").compile().f() == 7


def test_run_has_the_stack_of_an_executable():
    text = "call b\ncontains\nsubroutine b\ninteger a(10000000)\na = 1\nprint *, a(9)\nend\nend"
    assert xomp.loads(text, level=0).run().stdout == " 1\n"


def test_run_keeps_stop_out_of_this_process():
    text = "character(5) s\nread *, i\ncall get_command_argument(1, s)\nprint '(a)', s\nstop i\nend"
    done = xomp.loads(text).run("hello", input="3\n")
    assert (done.returncode, done.stdout) == (3, "hello\n")


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("x = = 1\nend", "bad.f90", r"^bad\.f90:1:\d+: error: "),
        ("\nomp.nothing", "bad.mlir", r"^bad\.mlir:2:\d+: error: "),
        ("\ncall nowhere\nend", "bad.f90", r"^bad\.f90:2:1: error: .*nowhere"),
        ("", "bad.txt", r"^bad\.txt: error: unknown kind of file"),
    ],
)
def test_every_refusal_is_a_compile_error(text, name, message):
    with pytest.raises(xomp.CompileError, match=message):
        xomp.loads(text, name).run()


def test_wrong_settings():
    with pytest.raises(ValueError, match="device must be"):
        xomp.loads(ADD, device="gpu")
    with pytest.raises(xomp.CompileError, match="no such file"):
        xomp.load("missing.f90")


@in_worker
def test_libraries_may_be_dropped_in_any_order():
    program, a = xomp.loads(ADD, level=0), np.zeros(4, np.int32)
    kept = [program.compile()]
    for _ in range(4):
        kept.append(program.compile())
        for library in kept:
            library.add(a, 1)
        del kept[0], library
    assert a[1] == 8


def test_threadprivate_variables_start_afresh_and_the_process_ends_well():
    done = python(
        f"import xomp\nprogram = xomp.loads({COUNTERS!r}, level=0)\n"
        "print([program.compile().total() for _ in range(3)])"
    )
    assert (done.returncode, done.stdout) == (0, "[6.0, 6.0, 6.0]\n"), done.stderr


def resources():
    gc.collect()
    status = Path("/proc/self/status").read_text()
    return np.array(
        [
            int(re.search(r"VmRSS:\s*(\d+)", status)[1]),
            len(Path("/proc/self/maps").read_text().splitlines()),
            len(list(Path("/proc/self/fd").iterdir())),
        ]
    )


@in_worker
def test_two_hundred_compilations_leave_nothing_behind():
    program, a = xomp.loads(ADD, level=0), np.zeros(4, np.int32)
    for count in range(200):
        if count == 50:
            before = resources()
        library = program.compile()
        library.add(a, 1)
    kibibytes, mappings, files = resources() - before
    assert a[1] == 200
    assert kibibytes < 8000
    assert mappings < 20
    assert files == 0


@pytest.mark.parametrize(
    "example",
    re.findall(r"```python\n(.*?)```", (DOCS / "python-api.md").read_text(), re.S),
    ids=lambda text: text.partition("\n")[0],
)
def test_the_manuals_examples(example):
    done = python(example)
    assert done.returncode == 0, done.stderr


def test_a_skipped_stage_stays_skipped():
    program = xomp.loads(ADD, level=0).lower(until="fir-prune", skip="omp-classify-kernels")
    assert "kernel_type" not in str(program.lower(until="omp-size-maps"))
