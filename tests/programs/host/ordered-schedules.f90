! Ordered regions keep their order under any schedule, in a nest, and when iterations skip them.
program ordered_schedules
  implicit none
  integer :: trail(40), n, i, j
  n = 0
  !$omp parallel num_threads(3)
  !$omp do ordered collapse(2) schedule(dynamic, 2)
  do i = 1, 3
    do j = 4, 1, -1
      if (j == i) cycle
      call note(10*i + j)
    end do
  end do
  !$omp do ordered schedule(static, 2)
  do i = 7, 1, -1
    call note(i)
  end do
  !$omp do ordered schedule(guided)
  do i = 1, 0
    call note(-1)
  end do
  !$omp do ordered
  do i = 100, 500, 100
    call note(i)
  end do
  !$omp end parallel
  print '(*(i0,:,1x))', trail(:n)
contains
  subroutine note(mark)
    integer, intent(in) :: mark
    !$omp ordered
    n = n + 1
    trail(n) = mark
    !$omp end ordered
  end subroutine
end program
