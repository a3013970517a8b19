"""`workdistribute` needs OpenMP 6.0, which the programs under programs/ are not compiled with."""

import pytest

PROGRAM = """\
{declaration}
x = reshape([1, 2, 3, 4], [2, 2])
y = x
!$omp target teams workdistribute
y = 3 * x + y
x = 7
y = y + x
!$omp end target teams workdistribute
!$omp teams workdistribute
x = x + y
!$omp end teams workdistribute
print '(8i3)', x, y
end
"""


def run(xomp, folder, declaration, *options):
    (folder / "p.f90").write_text(PROGRAM.format(declaration=declaration))
    return xomp("run", "-fopenmp-version=60", *options, "p.f90", cwd=folder)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_fixed_size_arrays(xomp, tmp_path, level):
    done = run(xomp, tmp_path, "integer :: x(2, 2), y(2, 2)", level)
    assert (done.returncode, done.stdout) == (0, " 18 22 26 30 11 15 19 23\n"), done.stderr


def test_descriptors_are_refused(xomp, tmp_path):
    done = run(xomp, tmp_path, "integer, allocatable :: x(:, :), y(:, :)")
    assert done.returncode == 1
    assert done.stderr.startswith("p.f90:4:7: error: 'target teams workdistribute' on allocatable")
