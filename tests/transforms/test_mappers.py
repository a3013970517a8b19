"""Mappers at sizes that are too large for the interpreter's share of the suite."""

MANY_COMPONENTS = """\
type :: pair
  integer :: given, made
end type
!$omp declare mapper(pair :: p) map(to: p%given) map(from: p%made)
type(pair) :: pairs(70000)
integer :: i, round
do round = 1, 2
  pairs = pair(round, 0)
  !$omp target teams distribute parallel do map(tofrom: pairs)
  do i = 1, size(pairs)
    pairs(i) = pair(-1, 10 * pairs(i)%given)
  end do
  print '(i0,1x,i0)', count(pairs%given == round), count(pairs%made == 10 * round)
end do
end
"""


def test_more_components_than_member_of_can_number(xomp, tmp_path):
    (program := tmp_path / "many.f90").write_text(MANY_COMPONENTS)
    done = xomp("run", "--engine", "native", program)
    assert (done.returncode, done.stdout) == (0, "70000 70000\n" * 2), done.stderr
