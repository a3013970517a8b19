subroutine fill(a, i)
  integer :: a(4), i
  ! has: xomp.keeps_index
  !$omp loop
  do i = 1, 4
    a(i) = i
  end do
end
