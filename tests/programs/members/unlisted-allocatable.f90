! The map type of a listed member does not spread to an allocatable that no clause names.
program unlisted_allocatable
  implicit none
  type :: inner
    integer :: data
  end type
  type :: outer
    type(inner), pointer :: result
    integer, allocatable :: data(:)
  end type
  type(outer) :: x

  allocate (x%result)
  x%data = [1, 2]
  ! This `data` is a namesake of the allocatable.
  !$omp target map(from: x%result)
  x%result%data = 7
  !$omp end target
  print '(*(i0,:,1x))', x%result%data, x%data

  !$omp target map(from: x%result)
  x%result%data = x%data(1) + x%data(2)
  !$omp end target
  print '(*(i0,:,1x))', x%result%data, x%data
end program
