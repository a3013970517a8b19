subroutine fill(a)
  integer :: a(4), i
  ! has: omp.wsloop
  !$omp do
  !$omp tile sizes(2)
  do i = 1, 4
    a(i) = i
  end do
end
