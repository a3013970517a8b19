! A deferred target region sees its firstprivate values as they were when it was created.
program deferred_region_keeps_values
  implicit none
  integer :: results(3), table(2), k
  integer, allocatable :: extra(:)

  results = 0
  allocate(extra(2))
  !$omp target enter data map(to: results)
  !$omp parallel num_threads(2)
  !$omp single
  do k = 1, 3
    table = 10 * k
    extra(:) = 100 * k
    !$omp target nowait depend(inout: results) firstprivate(table, extra)
    results(k) = k + table(2) + extra(2)
    !$omp end target
  end do
  table = -1
  extra(:) = -1
  !$omp end single
  !$omp end parallel
  !$omp target exit data map(from: results)
  print '(*(i0,:,1x))', results
end program
