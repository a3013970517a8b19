subroutine s(a, k)
  real :: a(2)
  ! has: map_clauses\(implicit, to\).*name = "a"
  !$omp target defaultmap(tofrom: scalar) defaultmap(to: aggregate)
  k = a(1)
  !$omp end target
end
