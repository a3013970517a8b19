! Arrays and allocatables reduce across tasks, also from nested tasks and from other procedures.
program task_array_reductions
  implicit none
  integer :: counts(0:3), grid(2, 4), total, i
  real(8), allocatable :: halves(:)
  counts = 100
  grid = 0
  total = 0
  allocate(halves(2:3), source=-1d0)
  !$omp parallel num_threads(3)
  !$omp single
  !$omp taskgroup task_reduction(+: counts, total, halves)
  do i = 1, 20
    !$omp task in_reduction(+: counts, total, halves)
    counts(mod(i, 4)) = counts(mod(i, 4)) + i
    halves(2 + mod(i, 2)) = halves(2 + mod(i, 2)) + i
    !$omp task in_reduction(+: total)
    total = total + i
    !$omp end task
    call add_one(counts)
    !$omp end task
  end do
  !$omp end taskgroup
  call fill(grid(2, :))
  !$omp end single
  !$omp end parallel
  print '(a,*(1x,i0))', 'counts', counts, total
  print '(a,*(1x,f0.1))', 'halves', halves
  call fill(grid(1, :))
  print '(a,*(1x,i0))', 'grid', grid
contains
  subroutine add_one(bins)
    integer :: bins(0:3)
    !$omp task in_reduction(+: bins)
    bins(0) = bins(0) + 1
    !$omp end task
  end subroutine
  subroutine fill(row)
    integer :: row(:), k
    !$omp taskloop reduction(+: row) num_tasks(5)
    do k = 1, 10
      row(1 + mod(k, 4)) = row(1 + mod(k, 4)) + k
    end do
  end subroutine
end program
