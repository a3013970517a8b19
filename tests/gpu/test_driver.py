"""The real libomptarget and its CUDA plugin, on a driver that only reports what it is asked."""

import os
import re
import subprocess
from pathlib import Path

import pytest

PROGRAM = """\
integer :: a(5000000), n, limit
n = 1000
limit = 48
!$omp target teams distribute parallel do map(tofrom: a(:n))
do i = 1, n
  a(i) = i
end do
!$omp target teams distribute parallel do
do i = 1, size(a)
  a(i) = i
end do
!$omp target teams distribute parallel do num_teams(7) thread_limit(limit) map(tofrom: a(:n))
do i = 1, n
  a(i) = i
end do
!$omp target teams distribute map(tofrom: a(:n))
do j = 0, 9
  !$omp parallel do
  do i = 1, 100
    a(100*j + i) = i
  end do
end do
!$omp target map(tofrom: a(:n))
block
  integer :: automatic(n)
  automatic = a(n:1:-1)
  a(:n) = automatic
end block
!$omp end target
!$omp target teams ompx_bare num_teams(3) thread_limit(1000) map(tofrom: a(:n))
a(1) = 1
!$omp end target teams
print '(a)', 'done'
end
"""
NO_DEVICE = "error: no CUDA device can run this program"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds the program and the stub."""
    folder = tmp_path_factory.mktemp("driver")
    (folder / "p.f90").write_text(PROGRAM)
    stub = Path(__file__).with_name("stub_driver.c")
    subprocess.run(["cc", "-shared", "-fPIC", stub, "-o", folder / "libcuda.so"], check=True)
    return folder


@pytest.fixture(scope="module")
def executable(xomp, folder):
    done = xomp(
        *("build", "--device", "cuda", "--arch", "sm_90", folder / "p.f90", "-o", folder / "p"),
        *("-p", "omp-lower{oversubscribed=true}"),
    )
    assert done.returncode == 0, done.stderr
    return folder / "p"


def run(*command, **env):
    return subprocess.run(
        command, env=os.environ | env, capture_output=True, text=True, timeout=120, check=False
    )


def launches(done):
    """Each kernel's grid and block, by its line."""
    assert (done.returncode, done.stdout) == (0, "done\n"), done.stderr
    # Each kernel expects the hidden parameter before its own.
    pattern = r"launch \w+_l(\d+) grid (\d+),1,1 block (\d+),1,1 first parameter -1"
    rows = re.findall(pattern, done.stderr)
    return {int(line): (int(grid), int(block)) for line, grid, block in rows}


def test_each_type_of_kernel_gets_its_grid(executable, folder):
    done = run(executable, LD_LIBRARY_PATH=folder)
    assert launches(done) == {
        4: (4, 256),  # spmd_no_loop
        8: (19532, 256),  # spmd_no_loop has no cap
        12: (7, 48),  # spmd
        16: (10, 129),  # generic, with workers
        23: (1, 1),  # generic, alone
        30: (3, 1000),  # bare
    }
    assert f"limit 2 is {512 << 20}" in done.stderr


def test_architecture_is_the_cards_by_default(folder):
    command = "xomp", "run", "--device", "cuda", folder / "p.f90"
    done = run(*command, LD_LIBRARY_PATH=folder, STUB_ARCH="86")
    assert launches(done)[8] == (16384, 256)


@pytest.mark.parametrize("stub", [{"STUB_GPUS": "0"}, {"STUB_ARCH": "80"}], ids=str)
def test_no_suitable_gpu(executable, folder, stub):
    done = run(executable, LD_LIBRARY_PATH=folder, **stub)
    assert (done.returncode, done.stdout) == (1, "")
    assert NO_DEVICE in done.stderr


def test_no_driver(executable, tmp_path):
    # An empty file hides any driver that this machine has.
    (tmp_path / "libcuda.so").touch()
    done = run(executable, LD_LIBRARY_PATH=tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert NO_DEVICE in done.stderr


@pytest.mark.parametrize(
    ("arch", "env", "message"),
    [
        ("hopper", {}, "'hopper' is not an architecture from sm_75 on"),
        ("sm_99", {}, "ptxas refused the kernels"),
        ("sm_80", {"CUDA_HOME": "nowhere"}, "pip install 'xomp[cuda]'"),
    ],
)
def test_cannot_assemble(xomp, folder, tmp_path, arch, env, message):
    output = tmp_path / "p"
    done = xomp(
        "build", "--device", "cuda", "--arch", arch, folder / "p.f90", "-o", output, env=env
    )
    assert done.returncode != 0
    assert message in done.stderr
    assert not output.exists()
