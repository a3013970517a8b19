module shapes
  use state
  implicit none
  type, extends(shape_t) :: strip_t
    integer, allocatable :: widths(:)
  contains
    procedure :: area => strip_area
  end type
contains
  integer function strip_area(self)
    !$omp declare target
    class(strip_t), intent(in) :: self
    strip_area = level * (self%widths(1) + self%widths(2))
  end function

  integer function above_level(x)
    !$omp declare target
    integer, intent(in) :: x
    above_level = x + level
  end function
end module
