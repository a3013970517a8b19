! Automatic arrays in loops give their stack back, and loops count their trips before they start.
program stack_and_loops
  implicit none
  type :: big
    integer :: values(1000)
  end type
  type(big) :: x, y
  integer(8) :: total, k
  integer :: i, j, n, step, a(6), t(2), top
  integer, volatile :: flag
  real, allocatable :: scratch(:)

  n = 20000
  total = 0
  do i = 1, 5000
    block
      integer :: automatic(n)
      automatic(i) = i
      total = total + automatic(i) + len(padded(n))
    end block
  end do
  print '(i0)', total

  total = 0
  do k = huge(k) - 5, huge(k) - 1, 2
    total = total + 1
  end do
  step = -3
  do i = 10, 1, step
    total = total * 10 + i
  end do
  do j = 5, 1
    total = -1
  end do
  print '(*(i0,1x))', total, i, j

  top = 0
  do concurrent(i=1:6) local(t) shared(a) reduce(max:top)
    t = [i, i * i]
    a(i) = sum(t)
    top = max(top, a(i))
  end do
  print '(*(i0,1x))', a, top
  do concurrent(i=1:6:2, j=0:1, a(i) > 2)
    select case (i + j)
    case (:3)
      a(i + j) = -1
    case default
      if (j == 1) cycle
      a(i + j) = -2
    end select
  end do
  print '(*(i0,1x))', a

  x%values = [(i, i=1, 1000)]
  y = reversed(x)
  x = reversed(reversed(y))
  call by_value(x)
  flag = x%values(1)
  print '(*(i0,1x))', flag, y%values(1000), findloc(x%values, 3), maxloc(a, a < 0)
contains
  function padded(length)
    integer, intent(in) :: length
    character(length) :: padded
    padded(1:1) = 'x'
  end function
  type(big) function reversed(b)
    type(big), intent(in) :: b
    reversed%values = b%values(1000:1:-1)
  end function
  subroutine by_value(b)
    type(big), value :: b
    b%values = 0
  end subroutine
end program
