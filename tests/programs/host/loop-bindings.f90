! `loop order(concurrent)`, which Flang leaves as it is, runs once for each binding.
program loop_bindings
  implicit none
  integer :: m(4, 6), total, i, j
  m = 0
  total = 0
  !$omp teams num_teams(3) reduction(+: total)
  !$omp loop order(concurrent) collapse(2) reduction(+: total)
  do j = 1, 6
    do i = 1, 4
      m(i, j) = m(i, j) + i*j
      total = total + 1
    end do
  end do
  !$omp end teams
  !$omp teams loop num_teams(2) order(concurrent) reduction(+: total)
  do j = 1, 6
    call shift(m(:, j))
    total = total + 100
  end do
  !$omp parallel num_threads(3)
  !$omp loop order(concurrent) reduction(+: total)
  do j = 1, 6
    !$omp loop order(concurrent)
    do i = 1, 4
      m(i, j) = 2*m(i, j)
    end do
    total = total + 1000
  end do
  !$omp end parallel
  !$omp loop bind(thread)
  do i = 1, 4
    m(i, 1) = -m(i, 1)
  end do
  print '(4i4)', m
  print '(i0,1x,i0)', total, i
contains
  pure subroutine shift(column)
    integer, intent(inout) :: column(:)
    column = column + 1
  end subroutine
end program
