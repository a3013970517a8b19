! Members that were mapped one at a time, or reallocated while their record was on the device.
program main
  implicit none
  type :: mesh
    real :: cells(100)
    real, allocatable :: edges(:)
  end type
  type(mesh) :: m, resident
  real :: x
  integer :: step
  m%cells = 1
  allocate(resident%edges(300))
  resident%edges = 1
  do step = 1, 10
    !$omp target map(to: resident%edges) map(from: x) ! expect warning: redundant-transfer edges
    x = resident%edges(step)
    !$omp end target
  end do

  !$omp target enter data map(to: resident)
  resident%edges(2) = 7
  !$omp target map(from: x)
  x = resident%edges(2) ! expect warning: stale-read edges
  !$omp end target
  deallocate(resident%edges) ! expect warning: freed-while-mapped edges

  !$omp target enter data map(to: m%cells(1:40))
  !$omp target map(tofrom: m%cells(30:60)) ! expect error: partial-overlap cells
  m%cells(35) = 2
  !$omp end target
end program
