"""Programs on the simulated grid, which runs the IR that a real GPU would be given."""

from pathlib import Path

import pytest

from tests.gpu.ptxas import assemble_kernels, has_kernels
from tests.lowering import lowered_once
from xomp.driver.options import Options

FOLDER = Path(__file__).parents[1] / "programs"
GROUPS = "kernels", "maps", "members", "mappers", "gpu"
PROGRAMS = [path for group in GROUPS for path in sorted((FOLDER / group).glob("*.f90"))]
SIMULATE = "run", "--engine", "interp", "--device", "cuda"


def assert_runs(xomp, program, *options):
    done = xomp(*SIMULATE, *options, program)
    assert done.returncode == 0, done.stderr
    assert done.stdout == program.with_suffix(".out").read_text()


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_program_runs_and_assembles(xomp, program):
    with lowered_once(program, Options(device="cuda")) as module:
        assert_runs(xomp, program)
    if has_kernels(program):
        assemble_kernels(module)


@pytest.mark.parametrize("name", ["gpu/team-constructs", "kernels/distribute-inner-parallel"])
def test_threads_in_another_order(xomp, name):
    assert_runs(xomp, FOLDER / f"{name}.f90", "--seed", "7", "-O0")


def test_a_thread_for_each_iteration(xomp):
    program = FOLDER / "kernels/collapse-run-time-bounds.f90"
    assert_runs(xomp, program, "-p", "omp-lower{oversubscribed=true}")


def test_bare_kernel(xomp, tmp_path):
    (program := tmp_path / "bare.f90").write_text("""
use omp_lib
integer :: a(0:2, 0:1)
!$omp target teams ompx_bare num_teams(2) thread_limit(3) map(from: a)
a(omp_get_thread_num(), omp_get_team_num()) = 10*omp_get_team_num() + omp_get_thread_num()
!$omp end target teams
print '(6i3)', a
end
""")
    assert xomp(*SIMULATE, program).stdout == "  0  1  2 10 11 12\n"


DIVERGENT = """\
subroutine meet(i)
  !$omp declare target
  if (i < 3) then
    !$omp barrier
  end if
end
use omp_lib
external meet
!$omp {directive}
{body}
end
"""


@pytest.mark.parametrize(
    ("directive", "body"),
    [
        (
            "target parallel num_threads(5)",
            "call meet(omp_get_thread_num())\n!$omp end target parallel",
        ),
        ("target parallel do", "do i = 1, 5\ncall meet(i)\nend do"),
    ],
    ids=["generic", "spmd"],
)
def test_barrier_that_some_threads_miss(xomp, tmp_path, directive, body):
    (program := tmp_path / "p.f90").write_text(DIVERGENT.format(directive=directive, body=body))
    done = xomp(*SIMULATE, program)
    assert done.returncode == 1
    first = done.stderr.splitlines()[0]
    assert first.startswith(f"{program}:4:")
    assert "waits at a barrier that others never reach" in first


def test_stack_is_private(xomp):
    """Without the pass that shares locals, the simulation must not give the right answer."""
    program = FOLDER / "kernels/distribute-inner-parallel.f90"
    done = xomp(*SIMULATE, "-p", "omp-lower{skip=gpu-share-locals}", program)
    assert done.returncode == 1
    assert "[wild-pointer]" in done.stderr


def test_failure_in_a_kernel_is_located(xomp, tmp_path):
    (program := tmp_path / "p.f90").write_text("""\
real :: x = 1, zero = 0
!$omp target map(tofrom: x)
x = modulo(x, zero)
!$omp end target
end
""")
    done = xomp(*SIMULATE, program)
    assert done.returncode == 1
    assert "p.f90:3:" in done.stderr
    assert "MODULO with P==0" in done.stderr
