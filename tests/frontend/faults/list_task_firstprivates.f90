subroutine s()
  !$omp task shared(x)
  ! has: omp.task private\(@_QFsEx_firstprivate
  !$omp task
  x = 1
  !$omp end task
  !$omp end task
end
