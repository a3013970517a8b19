! Mistakes with the components of derived types.
program main
  implicit none
  type :: cell
    real, pointer :: values(:)
    integer :: count
  end type
  type :: grid
    integer :: rows
    type(cell) :: inner
    real, allocatable :: heights(:)
  end type
  type :: series
    integer :: used
    real, allocatable :: samples(:)
  end type
  !$omp declare mapper(head : series :: s) map(tofrom: s, s%samples(1:s%used))
  type(grid) :: g, h
  type(cell) :: c
  type(series) :: log
  real, target :: first(4), second(4)
  real :: x

  allocate(g%inner%values(4), g%heights(4), log%samples(8))
  g%inner%values = 1; g%heights = 2; g%rows = 4; log%samples = 3; log%used = 4
  !$omp target map(tofrom: g) map(from: x)
  x = sum(g%inner%values) ! expect error: unmapped-access values
  !$omp end target

  !$omp target map(mapper(head), tofrom: log)
  log%samples(5) = 0 ! expect error: out-of-bounds samples
  !$omp end target

  !$omp target map(mapper(head), from: log)
  log%samples(1) = log%samples(2) + 1 ! expect error: uninitialized-read samples
  !$omp end target

  first = 1; second = 2; c%values => first; c%count = 4
  !$omp target enter data map(to: c)
  !$omp target enter data map(to: c%values)
  !$omp target exit data map(delete: first)
  !$omp target map(from: x)
  x = c%values(1) + 1 ! expect error: use-after-free values
  !$omp end target
  !$omp target exit data map(delete: c)

  allocate(h%heights(4))
  h%heights = 0
  !$omp target enter data map(to: h%heights)
  deallocate(h%heights) ! expect warning: freed-while-mapped heights
end program
