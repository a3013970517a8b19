! Collapsed ranges that are empty, shorter than the team, or split in the middle of a row.
module marks
  implicit none
contains
  subroutine mark(a, n1, n2, n3, step)
    integer, intent(inout) :: a(:, :, :)
    integer, intent(in) :: n1, n2, n3, step
    integer :: i, j, k
    !$omp target teams distribute parallel do collapse(3)
    do k = n3, 1, -1
      do j = 1, n2
        do i = 1, n1, step
          a(i, j, k) = a(i, j, k) + i + 100 * j + 10000 * k
        end do
      end do
    end do
    !$omp parallel do collapse(2) schedule(dynamic, 5) private(k)
    do j = 1, n2
      do i = n1, 1, -step
        do k = j, n3
          a(i, j, k) = a(i, j, k) + 1
        end do
      end do
    end do
  end subroutine
end module

program collapsed_ranges
  use marks
  implicit none
  integer, parameter :: cases(4, 8) = reshape([37, 5, 3, 1, 0, 5, 3, 1, 37, 0, 3, 1, 37, 5, -2, 1, &
    1, 1, 1, 1, 1, 5, 1, 1, 36, 3, 3, 5, -4, -4, 3, 1], [4, 8])
  integer :: a(37, 5, 3), c
  do c = 1, size(cases, 2)
    a = 0
    call mark(a, cases(1, c), cases(2, c), cases(3, c), cases(4, c))
    print '(i0,1x,i0)', count(a /= 0), sum(a)
  end do
end program
