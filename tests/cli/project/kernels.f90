! Compiled before the types and procedures that its kernels will meet.
module kernels
  use state
  implicit none
contains
  integer function area_on_device(shape) result(area)
    class(shape_t), intent(in) :: shape
    !$omp target map(to: shape) map(from: area)
    area = shape%area()
    !$omp end target
  end function

  integer function apply_on_device(f, x) result(y)
    procedure(unary), pointer, intent(in) :: f
    integer, value :: x
    !$omp target map(from: y)
    y = f(x)
    !$omp end target
  end function

  subroutine add_level(bag)
    type(bag_t), intent(inout) :: bag
    integer :: i
    !$omp target teams distribute parallel do defaultmap(tofrom: scalar)
    do i = 1, bag%n
      bag%items(i) = bag%items(i) + level + table(1) + primes(i)
    end do
  end subroutine

  integer function from_old_code() result(y)
    integer, external :: offset
    integer :: base, step
    common /origin/ base, step
    !$omp declare target(/origin/)
    !$omp target map(from: y)
    y = offset(base)
    !$omp end target
  end function
end module
