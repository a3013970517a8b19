! has: omp.map.bounds
subroutine s(a, n)
  real :: a(4, n)
  !$omp target map(iterator(j = 2:n), from: a(:, j))
  a(:, 2:) = 1
  !$omp end target
end subroutine
