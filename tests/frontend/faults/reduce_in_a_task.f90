! has: omp.task.*in_reduction
subroutine tally(k)
  !$omp target in_reduction(+: k)
  k = k + 1
  !$omp end target
end subroutine
