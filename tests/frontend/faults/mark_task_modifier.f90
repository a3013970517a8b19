! has: reduction\(mod: task
subroutine tally(k)
  !$omp parallel reduction(task, +: k)
  k = k + 1
  !$omp end parallel
end subroutine
