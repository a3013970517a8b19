! Updates that repeat, that reach past the mapped section, and that find nothing.
program main
  implicit none
  real :: table(256), state(256), part(20), absent(4)
  integer :: step
  table = 1; state = 0; part = 0; absent = 0
  !$omp target data map(to: table)
  do step = 1, 10
    !$omp target update to(table) ! expect warning: redundant-transfer table
    !$omp target map(tofrom: state) ! expect warning: redundant-transfer state
    state(step) = table(step)
    !$omp end target
  end do
  !$omp end target data

  !$omp target data map(to: part(1:10))
  !$omp target update from(part(5:15)) ! expect error: partial-overlap part
  !$omp end target data
  !$omp target update to(present: absent) ! expect error: not-present absent
end program
