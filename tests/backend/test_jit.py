"""Code in this process: it starts, runs, and leaves when it is dropped."""

import ctypes
import subprocess
import sys

import pytest

from xomp.backend.jit import Jit
from xomp.backend.link import UndefinedSymbols
from xomp.dialects.reader import read_module

LIFETIME = """
llvm.func @atexit(!llvm.ptr) -> i32
llvm.func @puts(!llvm.ptr) -> i32
llvm.mlir.global internal constant @farewell("bye\\00")
llvm.mlir.global external @sevens(dense<7> : tensor<10000xi32>) : !llvm.array<10000 x i32>
llvm.func @fflush(!llvm.ptr) -> i32
llvm.func internal @finish() {
  %text = llvm.mlir.addressof @farewell : !llvm.ptr
  %all = llvm.mlir.zero : !llvm.ptr
  %0 = llvm.call @puts(%text) : (!llvm.ptr) -> i32
  %1 = llvm.call @fflush(%all) : (!llvm.ptr) -> i32
  llvm.return
}
llvm.func internal @start() {
  %finish = llvm.mlir.addressof @finish : !llvm.ptr
  %0 = llvm.call @atexit(%finish) : (!llvm.ptr) -> i32
  llvm.return
}
llvm.mlir.global internal @starter() {section = ".init_array.101"} : !llvm.ptr {
  %start = llvm.mlir.addressof @start : !llvm.ptr
  llvm.return %start : !llvm.ptr
}
"""


def test_start_up_code_runs_and_exit_handlers_when_dropped(capfd):
    jit = Jit(read_module(LIFETIME, "in.mlir"), 2)
    jit.start()
    assert (ctypes.c_int32 * 10000).from_address(jit.address("sevens"))[9999] == 7
    assert jit.address("finish") is None
    assert capfd.readouterr().out == ""
    del jit
    assert capfd.readouterr().out == "bye\n"


def test_an_undefined_symbol_is_named():
    with pytest.raises(UndefinedSymbols, match="'nowhere' is not defined"):
        Jit(read_module(LIFETIME.replace("puts", "nowhere"), "in.mlir"), 0)


def test_images_come_and_go(tmp_path):
    (tmp_path / "bump.f90").write_text(
        "subroutine bump(x) bind(c)\nuse omp_lib\n!$omp target map(tofrom: i)\n"
        "i = merge(0, 1, omp_is_initial_device())\n!$omp end target\nx = x + i\nend"
    )
    # In a process of its own, as the runtimes stay loaded for good.
    script = """if True:
        import ctypes, pathlib
        from xomp.driver import options, program
        module = program.lower_sources([pathlib.Path("bump.f90")], options.Options())
        x = ctypes.c_float()
        for _ in range(3):
            jit = program.load_in_process(module, options.Options())
            jit.start()
            ctypes.CFUNCTYPE(None, ctypes.c_void_p)(jit.address("bump"))(ctypes.byref(x))
            jit.close()
        print(x.value)
    """
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"3.0\n"), done.stderr
