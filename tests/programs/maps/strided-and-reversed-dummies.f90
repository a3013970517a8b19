! An assumed-shape dummy may be a strided or reversed section; the elements between stay as they were.
module numbering
  implicit none
contains
  subroutine number(x)
    integer, intent(out) :: x(:, :)
    integer :: i, j
    !$omp target map(from: x)
    do j = 1, size(x, 2)
      do i = 1, size(x, 1)
        x(i, j) = 10 * j + i
      end do
    end do
    !$omp end target
  end subroutine
end module

program strided_and_reversed_dummies
  use numbering
  implicit none
  integer :: a(4, 3)

  a = -1
  call number(a(1:3:2, 1:3:2))
  print '(12i3)', a
  a = -1
  call number(a(3:2:-1, 3:2:-1))
  print '(12i3)', a
end program
