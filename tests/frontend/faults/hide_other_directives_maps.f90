subroutine s(a)
  real :: a(2)
  !$omp target enter data map(to: a)
  !$omp target firstprivate(a)
  a(1) = 1
  !$omp end target
end
