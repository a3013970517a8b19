subroutine fill(a, hurry)
  integer :: a(4), i
  logical :: hurry
  ! has: omp.wsloop nowait
  !$omp do nowait(hurry)
  do i = 1, 4
    a(i) = i
  end do
end
