! A type-bound call in a kernel runs the device's procedure, which sees the device's variables.
module shapes
  use omp_lib
  implicit none
  integer :: scale = 1
  !$omp declare target(scale)
  type, abstract :: shape
  contains
    procedure(measure), deferred :: area
    procedure :: twice
  end type
  type, extends(shape) :: square
    integer :: edge
  contains
    procedure :: area => square_area
  end type
  type, extends(square) :: painted_square
  end type
  type, extends(shape) :: point
    integer :: weight
  contains
    procedure :: area => point_area
  end type
  abstract interface
    integer function measure(s)
      import :: shape
      class(shape), intent(in) :: s
    end function
  end interface
contains
  integer function square_area(s)
    class(square), intent(in) :: s
    square_area = scale * s%edge**2
  end function
  integer function point_area(s)
    class(point), intent(in) :: s
    point_area = merge(-s%weight, s%weight, omp_is_initial_device())
  end function
  integer function twice(s)
    class(shape), intent(in) :: s
    twice = 2 * s%area()
  end function
  subroutine report(s)
    class(shape), intent(in) :: s
    integer :: result
    !$omp target map(to: s) map(from: result)
    result = s%twice()
    !$omp end target
    print '(i0,1x,i0)', result, s%twice()
  end subroutine
end module

program bindings_on_device
  use shapes
  implicit none
  !$omp target
  scale = 10
  !$omp end target
  call report(square(3))
  call report(painted_square(2))
  call report(point(4))
end program
