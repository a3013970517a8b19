program steps
  integer, parameter :: n = 1000
  real(8) :: a(n), b(0:n), c(n), d(n)
  a = 1
  b = 0
  !$omp target teams distribute parallel do
  do i = 1, n
    b(i) = i * a(i)
  end do
  !$omp target teams distribute parallel do
  do i = 1, n
    c(i) = a(i) + b(i)
  end do
  !$omp target teams distribute parallel do
  do i = 1, n
    d(i) = c(i) - b(i - 1)
  end do
  print '(f0.1)', sum(d)
end
