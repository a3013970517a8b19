! Long constant arrays keep every bit of their values.
program tables
  implicit none
  integer :: i
  integer, parameter :: n = 100
  real(4) :: singles(n) = [(1.0 / (i - 50.5), i = 1, n)]
  real(8) :: doubles(n, 2) = reshape([(1d300 / (i - 50.5d0), i = 1, 2 * n)], [n, 2])
  integer(4) :: words(n) = [(-huge(i) + i, i = 1, n)]
  integer(8) :: longs(n) = [(huge(1_8) - i, i = 1, n)]
  integer :: wrong

  wrong = 0
  do i = 1, n
    if (singles(i) /= 1.0 / (i - 50.5)) wrong = wrong + 1
    if (doubles(i, 2) /= 1d300 / (n + i - 50.5d0)) wrong = wrong + 1
    if (words(i) /= -huge(i) + i .or. longs(i) /= huge(1_8) - i) wrong = wrong + 1
  end do
  print '(i0)', wrong
end program
