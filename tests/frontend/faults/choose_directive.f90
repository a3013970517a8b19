subroutine fill(a)
  integer :: a(4), i
  ! has: omp.wsloop
  !$omp metadirective when(device={kind(cpu)}: parallel do)
  do i = 1, 4
    a(i) = i
  end do
end
