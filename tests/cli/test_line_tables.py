import subprocess

import pytest

CRASH = """
    module m
    contains
      subroutine poke
        !$omp declare target
        include 'store.inc'
      end subroutine
    end module
    program crash
      use m
      !$omp target
      call poke
      !$omp end target
    end program
"""
STORE = """
    integer, pointer, volatile :: nowhere
    nowhere => null()
    nowhere = 1
"""


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_crash_in_a_kernel_names_its_lines(xomp, write, level):
    write("store.inc", STORE)
    assert xomp("build", "-g", level, write("a crash.f90", CRASH)).returncode == 0
    done = subprocess.run(["./a.out"], capture_output=True, text=True)
    frames = [line.rpartition("/")[2] for line in done.stderr.splitlines() if " at " in line]
    assert done.returncode == -11
    assert "  poke at " in done.stderr
    assert frames[:2] == ["store.inc:3", "a crash.f90:11"]
    assert "a crash.f90:10" in frames
