"""Which launches reach libomptarget."""

import pytest

PROGRAM = """
    interface
      subroutine trace(flags) bind(c, name='__tgt_set_info_flag')
        integer, value :: flags
      end subroutine
    end interface
    type :: bag
      real, allocatable :: items(:)
    end type
    type(bag) :: b
    real :: total
    allocate(b%items(10), source=1.0)
    total = 0
    !$omp target enter data map(to: b)
    call trace(16)
    do i = 1, 3
      !$omp target map(b, total)
      total = total + b%items(2)
      !$omp end target
    end do
    print '(i0)', int(total)
    end
"""


@pytest.mark.parametrize(("env", "launches"), [({}, 0), ({"LIBOMPTARGET_INFO": 16}, 3)])
def test_a_resident_kernel_is_called_directly_unless_it_is_traced(xomp, tmp_path, env, launches):
    (source := tmp_path / "resident.f90").write_text(PROGRAM)
    done = xomp("run", "-O1", source, env=env)
    assert (done.stdout, done.stderr.count("Launching kernel")) == ("3\n", launches)
