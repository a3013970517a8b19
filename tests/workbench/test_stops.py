"""Code that stops in a call from Python raises an exception, and can be called again."""

import functools
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import xomp

ENDINGS = {
    "plain": (0, "STOP"),
    "with_code": (3, "code 3"),
    "with_text": (1, "no convergence"),
    "bad_allocation": (134, "not null"),
    "bad_print": (134, r"stops\.f90:\d+"),
    "division": (136, "SIGFPE"),
    "in_worker": (4, "code 4"),
    "in_critical": (5, "code 5"),
    "in_kernel": (6, "code 6"),
    "while_mapped": (7, "code 7"),
    "not_present": (134, "libomptarget"),
    "no_device": (134, "libomptarget"),
}


@functools.cache
def library():
    return xomp.load(Path(__file__).with_name("stops.f90")).compile()


@pytest.mark.parametrize("name", ENDINGS)
@pytest.mark.usefixtures("worker")
def test_a_stop_raises_and_the_next_call_is_right(name):
    status, message = ENDINGS[name]
    a = np.zeros(8, np.int32)
    for start in 10, 20:
        with pytest.raises(xomp.ProgramStopped, match=message) as caught:
            library()[name](a, 1)
        assert caught.value.status == status
        a[:] = start
        time.sleep(0.01)  # for any thread that still writes
        library()[name](a, 0)
        library().in_kernel(a, 0)
        assert list(a) == [start + 2] * 8


@pytest.mark.usefixtures("worker")
def test_a_stop_leaves_the_calls_of_other_threads_alone():
    def count():
        a = np.zeros(8, np.int32)
        for _ in range(100):
            library().in_worker(a, 0)
        return list(a)

    library()
    with ThreadPoolExecutor(1) as pool:
        counted = pool.submit(count)
        with pytest.raises(xomp.ProgramStopped):
            library().in_worker(np.zeros(8, np.int32), 1)
        assert counted.result() == [100] * 8


def test_python_goes_on_and_exits_as_usual(tmp_path):
    (tmp_path / "quit.c").write_text("#include <stdlib.h>\nvoid quit_(void) { exit(9); }")
    (tmp_path / "a.f90").write_text(
        "subroutine in_c\ncall quit\nend\n"
        "subroutine in_task\nprint '(a)', 'during'\n!$omp task\nstop 2\n!$omp end task\nend\n"
        "subroutine in_team\n!$omp target parallel\nstop 3\n!$omp end target parallel\nend\n"
    )
    script = (
        "import xomp\nlibrary = xomp.load('a.f90', 'quit.c').compile()\nprint('before')\n"
        "for name in 'in_c', 'in_task', 'in_team':\n"
        "  try: library[name]()\n  except xomp.ProgramStopped as stop: print(stop.status)"
    )
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=100)
    assert (done.returncode, done.stdout) == (0, "before\n9\nduring\n2\n3\n")


@pytest.mark.parametrize(
    "source", sorted(Path(xomp.__file__).parent.rglob("*.c")), ids=os.path.basename
)
def test_c_compiles_without_a_warning(source):
    subprocess.run(["cc", "-O2", "-Wall", "-Werror", "-c", source, "-o", os.devnull], check=True)
