! A private scalar has no value, and neither has a reduction's variable that is only mapped from.
program main
  implicit none
  integer :: a(8), scale, total, i
  a = 1; scale = 3; total = 0
  !$omp target map(tofrom: a) private(scale)
  a(1) = a(1) * scale ! expect error: uninitialized-read scale
  !$omp end target

  !$omp target data map(from: total)
  !$omp target teams distribute parallel do reduction(+: total) ! expect error: uninitialized-read total
  do i = 1, 8
    total = total + a(i)
  end do
  !$omp end target data
end program
