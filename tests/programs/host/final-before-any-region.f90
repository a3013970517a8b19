! A final task knows that it is one, also before the runtime has started a parallel region.
program final_before_any_region
  use omp_lib
  logical :: inside
  !$omp task final(.true.) shared(inside)
  inside = omp_in_final()
  !$omp end task
  !$omp taskwait
  print '(2l1)', inside, omp_in_final()
end program
