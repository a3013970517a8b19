! has: omp.depobj.* append
subroutine s(v, n)
  real :: v(n)
  !$omp task depend(iterator(i = 1:n), in: v(i))
  !$omp end task
end subroutine
