subroutine last(k)
  !$omp parallel sections default(firstprivate) firstprivate(k) lastprivate(k)
  k = k + 1
  !$omp end parallel sections
end
