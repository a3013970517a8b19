subroutine fill
  real, pointer :: a(:)
  common /block/ a
  !$omp simd aligned(a: 4)
  do i = 1, 4
    a(i) = 1
  end do
end
