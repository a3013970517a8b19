! The way to a list item leads through elements of components whose lower bounds are not 1.
program through_array_with_lower_bounds
  implicit none
  type :: cell
    integer, allocatable :: data(:)
    integer :: ends(0:1) = 5
  end type
  type :: row
    type(cell) :: cells(0:2)
  end type
  type :: grid
    type(row) :: rows(-1:0, 5:6)
  end type
  type(grid), allocatable :: x
  integer :: i

  allocate (x)
  i = 6
  x%rows(-1, 6)%cells(0)%data = [1, 2, 3]
  !$omp target map(x%rows(-1, i)%cells(0)%data(2:3))
  x%rows(-1, 6)%cells(0)%data(3) = x%rows(-1, 6)%cells(0)%data(2) + 40
  !$omp end target
  print '(*(i0,:,1x))', x%rows(-1, 6)%cells(0)%data

  !$omp target map(x%rows(0, 5)%cells(2)%ends)
  x%rows(0, 5)%cells(2)%ends(1) = x%rows(0, 5)%cells(2)%ends(0) + 1
  !$omp end target
  print '(*(i0,:,1x))', x%rows(0, 5)%cells(2)%ends
end program
