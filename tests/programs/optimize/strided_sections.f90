! Loops that are versioned for unit stride, given contiguous, strided and reversed sections.
module sweeps
  implicit none
contains
  subroutine blend(a, b, shift)
    integer, intent(inout) :: a(0:, -1:)
    integer, intent(in) :: b(:, :)
    integer, intent(in), optional :: shift(:)
    integer :: i, j
    !$omp parallel do collapse(2)
    do j = 1, size(b, 2)
      do i = 1, size(b, 1)
        a(i - 1, j - 2) = a(i - 1, j - 2) + i * b(i, j) + j
        if (present(shift)) a(i - 1, j - 2) = a(i - 1, j - 2) + shift(i)
      end do
    end do
  end subroutine

  integer function weighted(a) result(total)
    integer, intent(in) :: a(:, :)
    integer :: i, j
    total = 0
    !$omp parallel do private(i) reduction(+: total)
    do j = 1, size(a, 2)
      do i = size(a, 1), 1, -1
        total = total + mod(i + 3 * j, 7) * a(i, j)
      end do
      total = total + sum(a(2:, j)) + sum(a(::2, j))
    end do
  end function
end module

program strided_sections
  use sweeps
  implicit none
  type :: pair
    integer :: key
    integer(2) :: tag
  end type
  integer, target :: a(40, 6), b(40, 6)
  integer, pointer :: p(:)
  type(pair) :: pairs(40, 6)
  integer :: i

  b = reshape([(mod(i * 7, 31), i = 1, size(b))], shape(b)); a = 0
  call blend(a, b)
  print '(a,i0)', 'whole ', weighted(a)
  call blend(a(3:37, 2:5), b(1:35, 1:4), b(:, 6))
  print '(a,i0)', 'block ', weighted(a(2:39, :))
  call blend(a(1:40:2, :), b(21:40, :), b(40:1:-1, 1))
  print '(a,i0)', 'strided ', weighted(a(::3, :))
  call blend(a(40:1:-1, 6:1:-1), b)
  print '(a,i0)', 'reversed ', weighted(a(40:1:-1, :))
  call blend(a(:, 6:1:-2), b(:, 1:3))
  print '(a,i0)', 'reversed columns ', weighted(a(:, 6:1:-1))
  pairs%key = b
  call blend(pairs%key, a)
  print '(a,i0)', 'component ', weighted(pairs%key)
  call blend(a(5:4, :), b(5:4, :))
  print '(a,i0)', 'empty ', weighted(a(5:4, :))

  p(5:) => a(3, :)
  !$omp parallel do
  do i = 5, 10
    p(i) = i
  end do
  p(-2:) => a(:, 2)
  !$omp parallel do simd
  do i = -2, 37
    p(i) = p(i) + i
  end do
  print '(a,i0)', 'pointers ', weighted(a)
end program
