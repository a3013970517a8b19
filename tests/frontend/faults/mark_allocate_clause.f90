subroutine fill(a, handle)
  integer :: a(4), i, k
  integer(8) :: handle
  ! has: omp.wsloop allocate
  !$omp do private(k) allocate(handle: k)
  do i = 1, 4
    a(i) = i
  end do
end
