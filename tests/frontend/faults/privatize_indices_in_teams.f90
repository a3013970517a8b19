subroutine s(a)
  real :: a(9)
  !$omp teams distribute default(none) shared(a)
  do i = 1, 9
    do j = 1, i
      a(i) = a(i) + j
    end do
  end do
end
