! Internal procedures keep their own host when passed on: in recursion, on threads, and to C.
module closures_tools
  use iso_c_binding
  implicit none
  interface
    subroutine qsort(base, count, size, compare) bind(c)
      import
      integer(c_int) :: base(*)
      integer(c_size_t), value :: count, size
      type(c_funptr), value :: compare
    end subroutine
  end interface
  abstract interface
    integer function thunk()
    end function
    subroutine labeller(text, z)
      character(*), intent(in) :: text
      complex(8), value :: z
    end subroutine
  end interface
contains
  ! Knuth's "man or boy" test.
  recursive integer function a(k, x1, x2, x3, x4, x5) result(value)
    integer, intent(in) :: k
    procedure(thunk) :: x1, x2, x3, x4, x5
    integer :: m
    m = k
    if (m <= 0) then
      value = x4()
      value = value + x5()
    else
      value = b()
    end if
  contains
    recursive integer function b() result(value)
      m = m - 1
      value = a((m), b, x1, x2, x3, x4)
    end function
  end function
  integer function one()
    one = 1
  end function
  integer function minus_one()
    minus_one = -1
  end function
  integer function zero()
    zero = 0
  end function

  integer function nearest(centre)
    integer, intent(in) :: centre
    integer(c_int) :: values(5)
    values = [40, 0, 30, 10, 20]
    call qsort(values, 5_c_size_t, c_sizeof(values(1)), c_funloc(by_distance))
    nearest = values(1)
  contains
    integer(c_int) function by_distance(x, y) bind(c)
      integer(c_int), intent(in) :: x, y
      by_distance = abs(x - centre) - abs(y - centre)
    end function
  end function

  subroutine greet(prefix)
    character(*), intent(in) :: prefix
    procedure(labeller), pointer :: chosen
    call choose
    call chosen('world', (1d0, 2d0))
  contains
    subroutine choose
      chosen => label
    end subroutine
    subroutine label(text, z)
      character(*), intent(in) :: text
      complex(8), value :: z
      print '(a)', prefix // text // repeat('!', int(z%im))
    end subroutine
  end subroutine
end module

program closures
  use closures_tools
  implicit none
  integer :: i, total
  print '(*(i0,1x))', (a(i, one, minus_one, minus_one, one, zero), i=0, 10)
  total = 0
  !$omp parallel do reduction(+:total) num_threads(4)
  do i = 1, 4000
    total = total + nearest(mod(i, 5) * 10 + 1)
  end do
  print '(i0)', total
  call greet('hello, ')
end program
