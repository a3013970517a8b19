"""The code that stands in for flang-rt gives its results, here on the CPU and without `-O`."""

from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[1] / "programs/gpu"


@pytest.mark.parametrize("name", ["array-assignment", "constructors", "intrinsics"])
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_same_output(xomp, name, device):
    pipeline = f"fir-inline-runtime-calls{{device={device}}},omp-lower"
    done = xomp("run", "-O0", "-p", pipeline, FOLDER / f"{name}.f90")
    assert done.returncode == 0, done.stderr
    assert done.stdout == (FOLDER / f"{name}.out").read_text()


def test_mismatch_is_still_reported(xomp, tmp_path):
    (program := tmp_path / "p.f90").write_text("""\
integer, target :: a(5) = 1
call copy(a(1:2), a(3:5))
contains
  subroutine copy(to, from)
    integer, pointer, intent(in) :: to(:), from(:)
    to = from
  end subroutine
end
""")
    done = xomp("run", "-O0", "-p", "fir-inline-runtime-calls,omp-lower", program)
    assert done.returncode != 0
    assert "p.f90:6" in done.stderr
    assert "mismatching element counts" in done.stderr
