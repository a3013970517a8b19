! A record mapped one way, and one of its allocatable components another, even behind a class dummy.
module boxes
  implicit none
  type :: box
    integer :: n
    integer, allocatable :: given(:), made(:)
    character(:), allocatable :: title
  end type
contains
  subroutine fetch(b)
    class(box), intent(inout) :: b
    !$omp target update from(b%made)
  end subroutine
end module

program whole_with_allocatable_member
  use boxes
  implicit none
  type(box) :: b

  b = box(2, [1, 2], [0, 0], 'three')
  !$omp target map(to: b) map(tofrom: b%made)
  b%made(:) = b%n * b%given + len(b%title) + iachar(b%title(5:5)) - iachar('e')
  b%given(:) = 0
  b%n = 0
  !$omp end target
  print '(*(i0,:,1x))', b%n, b%given, b%made

  !$omp target enter data map(to: b)
  !$omp target
  b%made(:) = -1
  b%given(:) = -2
  b%n = -3
  !$omp end target
  call fetch(b)
  print '(*(i0,:,1x))', b%n, b%given, b%made
  !$omp target update from(b)
  print '(*(i0,:,1x))', b%n, b%given, b%made
  !$omp target exit data map(delete: b)
end program
