subroutine fill(a)
  real :: a(4)
  !$omp do simd nontemporal(a)
  do i = 1, 4
    a(i) = 1
  end do
end
