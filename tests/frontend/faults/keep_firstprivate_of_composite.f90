subroutine s(a, b)
  integer :: a(2), b(9)
  !$omp teams distribute parallel do simd firstprivate(a)
  do i = 1, 9
    b(i) = a(1)
  end do
end
