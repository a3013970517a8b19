subroutine fill(a)
  real :: a(4)
  ! has: omp.task
  !$omp task affinity(a)
  a = 1
  !$omp end task
end
