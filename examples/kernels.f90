! Three target regions of different shapes, for `xomp explain`.
program kernels
  implicit none
  integer :: a(100), i, n, total

  n = size(a) - command_argument_count()
  !$omp target teams distribute parallel do map(from: a(1:n))
  do i = 1, n
    a(i) = i
  end do

  !$omp target map(to: a) map(from: total)
  total = 0
  !$omp parallel do reduction(+: total)
  do i = 1, n
    total = total + a(i)
  end do
  !$omp end target

  !$omp target simd
  do i = 1, n / 2
    a(i) = -a(i)
  end do
  print "(i0, 1x, i0)", total, sum(a)
end program
