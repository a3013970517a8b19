subroutine clip(a)
  real :: a(9)
  !$omp taskloop
  do i = 1, 9
    if (a(i) > 0) cycle
    a(i) = 0
  end do
end subroutine
