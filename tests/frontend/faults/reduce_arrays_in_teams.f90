subroutine add(sums)
  real :: sums(2)
  !$omp teams loop reduction(+: sums)
  do i = 1, 4
    sums = sums + i
  end do
end
