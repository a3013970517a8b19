subroutine fill(a)
  integer :: a(4), i
  ! has: omp.taskloop
  !$omp taskloop simd
  do i = 1, 4
    a(i) = i
  end do
end
