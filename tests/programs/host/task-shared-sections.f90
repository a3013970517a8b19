! A deferred task that shares an assumed-shape dummy still finds its section after the call has returned.
program task_shared_sections
  implicit none
  integer :: m(4, 6), gate, j
  m = 0
  !$omp parallel num_threads(2)
  !$omp single
  do j = 1, 6
    call spawn(m(::2, j), j)
  end do
  !$omp end single
  !$omp end parallel
  print '(*(i0,:,1x))', m
contains
  subroutine spawn(column, mark)
    integer :: column(:)
    integer, value :: mark
    !$omp task shared(column) depend(inout: gate)
    column = column + mark
    !$omp end task
  end subroutine
end program
