! Gives as many stages of omp-lower as possible something to do.
program every_stage
  implicit none
  type grid
    integer :: steps
    integer, allocatable :: cells(:)
  end type
  type(grid) :: g
  integer :: i, total, weights(4)

  allocate(g%cells(4), source=1)
  g%steps = 3
  weights = [1, 2, 3, 4]
  !$omp target teams loop map(g) firstprivate(weights) nowait
  do i = 1, 4
    g%cells(i) = g%steps * weights(i)
  end do
  !$omp taskwait
  total = 0
  !$omp parallel do reduction(+: total) lastprivate(i)
  do i = 1, 4
    total = total + g%cells(i)
  end do
  print "(i0, 1x, i0)", total, i
end program
