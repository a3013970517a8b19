! Data and procedures that the kernels of other files use.
module state
  implicit none
  integer, parameter :: primes(4) = [2, 3, 5, 7]
  integer :: level = 1
  integer, allocatable :: table(:)
  !$omp declare target(level, table)
  type :: bag_t
    integer :: n = 0
    integer, allocatable :: items(:), spare(:)
  end type
  !$omp declare mapper(bag_t :: b) map(b%n, b%items)
  type, abstract :: shape_t
  contains
    procedure(area_of), deferred :: area
  end type
  abstract interface
    integer function area_of(self)
      import
      class(shape_t), intent(in) :: self
    end function
    integer function unary(x)
      integer, intent(in) :: x
    end function
  end interface
contains
  integer function ticket()
    !$omp declare target
    integer, save :: issued = 0
    issued = issued + 1
    ticket = issued
  end function

  integer function scaled(x)
    !$omp declare target
    integer, intent(in) :: x
    scaled = level * primes(x)
  end function

  integer function ticket_here()
    !$omp target map(from: ticket_here)
    ticket_here = ticket()
    !$omp end target
  end function
end module
