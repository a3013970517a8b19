! Array and structure constructors, and default initialisation, in a kernel.
module constructors_ops
  implicit none
  type inner
    integer :: k = 3
    real :: q(2) = 1
  end type
  type outer
    integer :: i = 7
    type(inner) :: plain(2)
    type(inner) :: given = inner(4, 2.0)
    character(3) :: word = 'ab'
  end type
contains
  subroutine build(n, items, w)
    !$omp declare target
    integer, intent(in) :: n
    type(outer), intent(inout) :: items(2)
    integer, intent(inout) :: w(9)
    type(outer) :: fresh(n)
    integer :: i, j
    items(1) = fresh(n)
    items(2) = outer(i=n, plain=[inner(n), inner(q=0.5)])
    w(1:6) = [w(8:9), n, w(n:1:-1)]
    w(4:9) = w(4:9) + [((10*i + j, j = 1, i), i = 1, n)]
  end subroutine
end module
program constructors
  use constructors_ops
  implicit none
  type(outer) :: items(2)
  integer :: w(9), i
  items = outer(0, inner(0, 0.0), inner(0, 0.0), '')
  w = [(i, i = 1, 9)]
  !$omp target map(tofrom: items, w)
  call build(3, items, w)
  !$omp end target
  print '(i2,3(i2,2f4.1),1x,a)', items(1)
  print '(i2,3(i2,2f4.1),1x,a)', items(2)
  print '(9i3)', w
end program
