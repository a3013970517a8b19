! One procedure for each way of taking an argument, for test_calls.py.
module shapes
  implicit none
  type particle
    integer(1) :: tag
    real(8) :: position(3)
  end type
contains
  subroutine scale(a, factor)
    real(8), intent(inout) :: a(:, :)
    real(8), intent(in) :: factor
    integer :: i, j
    !$omp target teams distribute parallel do collapse(2)
    do j = 1, size(a, 2)
      do i = 1, size(a, 1)
        a(i, j) = factor * a(i, j) + i
      end do
    end do
  end subroutine

  real(8) function total(a)
    real(8), intent(in) :: a(:)
    integer :: i
    total = 0
    !$omp target parallel do reduction(+: total) map(total)
    do i = 1, size(a)
      total = total + a(i)
    end do
  end function

  subroutine number(n, a)
    integer, intent(in) :: n
    integer, intent(out) :: a(n, 0:2*n)
    integer :: i
    a = reshape([(i, i = 1, size(a))], shape(a))
  end subroutine

  subroutine fixed(a)
    real :: a(4)
    a = 7
  end subroutine

  subroutine alike(a, b)
    real, intent(in) :: a(:)
    real, intent(out) :: b(size(a))
    b = a
  end subroutine

  subroutine difference(a, b)
    real :: a(:), b(:)
    integer :: i
    !$omp target parallel do
    do i = 1, size(a)
      b(i) = b(i) - a(i)
    end do
  end subroutine

  real function corner(n, a)
    integer, value :: n
    real, intent(in) :: a(n, *)
    corner = a(n, 2)
  end function

  real function packed(a)
    real, intent(in), contiguous :: a(:)
    packed = sum(a)
  end function

  integer(8) function address(a)
    real, target :: a(..)
    address = loc(a) + rank(a)
  end function

  integer(8) function c_address(p) bind(c)
    use iso_c_binding, only: c_ptr
    type(c_ptr), value :: p
    c_address = transfer(p, c_address)
  end function

  function squares(n)
    integer, intent(in) :: n
    integer :: squares(n), i
    squares = [(i*i, i = 1, n)]
  end function

  subroutine drift(p)
    type(particle), intent(inout) :: p(:)
    p%position(2) = p%position(2) + p%tag
    print "(i0, 3f4.1)", p
  end subroutine

  subroutine grow(a)
    real, allocatable :: a(:)
    allocate(a(3))
  end subroutine

  integer function which()
    which = 1
  end function
end module

module scalars
  implicit none
contains
  logical function divide(a, b, quotient, remainder)
    integer, intent(in) :: a, b
    integer, intent(out) :: quotient, remainder
    quotient = a / b
    remainder = mod(a, b)
    divide = remainder == 0
  end function

  subroutine bump(x)
    integer(8), intent(inout) :: x
    x = x + 1
  end subroutine

  real function offset(x, by, times, extra)
    real, value :: x
    real, intent(in), optional :: by, extra(:)
    integer, value, optional :: times
    offset = x
    if (present(by)) offset = offset + by
    if (present(extra)) offset = offset + sum(extra)
    if (present(times)) then
      offset = offset * times
      times = 0
    end if
  end function

  complex(8) function mix(small, z, w, negate)
    integer(1), value :: small
    complex, value :: z
    complex(8), value :: w
    logical, value :: negate
    mix = small + z * w
    if (negate) mix = -mix
  end function

  complex function twice(z) bind(c, name="Twice")
    complex, intent(in) :: z
    twice = 2 * z
  end function

  subroutine greet(name, n, padded, reply)
    character(*), intent(in) :: name
    integer, intent(in) :: n
    character(4), intent(in) :: padded
    character(n), intent(out) :: reply
    reply = padded // name // "!"
  end subroutine

  integer function which()
    which = 2
  end function
end module

subroutine say(n)
  print "(a, i0)", "fortran ", n
end subroutine
