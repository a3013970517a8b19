! A taskloop's tasks have the sizes that its clauses ask for, and its data clauses hold in each.
program taskloop_clauses
  implicit none
  integer :: place(11), seen, total, product, last, i
  integer, allocatable :: weights(:)
  weights = [1, 2, 3]
  seen = 0
  total = 5
  product = 1
  !$omp parallel num_threads(3)
  !$omp single
  !$omp taskloop grainsize(strict: 4) firstprivate(seen)
  do i = 1, 11
    seen = seen + 1
    place(i) = seen
  end do
  print '(a,*(1x,i0))', 'grains', place
  !$omp taskloop num_tasks(strict: 4) firstprivate(seen)
  do i = 1, 11
    seen = seen + 1
    place(i) = seen
  end do
  print '(a,*(1x,i0))', 'tasks', place
  !$omp taskgroup task_reduction(*: product)
  !$omp taskloop reduction(+: total) in_reduction(*: product) lastprivate(last) &
  !$omp   firstprivate(weights) priority(1) final(total > 0) untied
  do i = 9, 1, -2
    total = total + i*sum(weights)
    product = product*i
    last = 10*i
  end do
  !$omp end taskgroup
  !$omp taskloop if(.false.) grainsize(100) reduction(+: total)
  do i = 1, seen
    total = total + 1000
  end do
  !$omp end single
  !$omp end parallel
  print '(a,*(1x,i0))', 'data', total, product, last
end program
