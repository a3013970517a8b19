! has: omp.target_update
subroutine s(a, n)
  real :: a(n)
  !$omp target update to(iterator(i = 1:n:2): a(i))
end subroutine
