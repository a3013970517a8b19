subroutine add(k)
  ! has: omp.wsloop.*reduction
  !$omp scope reduction(+: k)
  k = k + 1
  !$omp end scope
end
