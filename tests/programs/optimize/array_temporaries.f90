! Array assignments on private arrays: those whose sides overlap still need their temporary.
program array_temporaries
  implicit none
  integer :: n
  do n = 0, 600, 75
    call run(n)
  end do
contains
  subroutine run(n)
    integer, intent(in) :: n
    integer :: small(3), square(3, 3), long(n), order(3), i, k, tally(0:4)
    integer, allocatable :: grid(:, :)
    integer(8) :: total
    grid = reshape([(mod(k * 5, 17), k = 1, 8 * (n + 3))], [n + 3, 8])
    order = [3, 1, 2]; total = 0; tally = 0
    !$omp parallel do private(small, square, long, k) reduction(+: total, tally)
    do i = 1, 8
      small = grid(3:1:-1, i)
      square(2, :) = small
      small = square(2, :) + 1
      small = small * small + grid(1:3, i)
      small = small(3:1:-1) - 2 * small
      small = small(order) + small
      small(order) = small + 1
      small = small + small(1)
      square = reshape([(k * i, k = 1, 9)], [3, 3])
      square = square + transpose(square) * 2
      square(:, 1) = square(1, :) + small
      long = grid(2:n + 1, i)
      grid(n + 2:3:-1, i) = long
      grid(2:n + 1, i) = grid(:n, i)
      long = grid(2:n + 1, i) - i
      long(2:) = long(:n - 1) + long(2:)
      long = long + sum(long)
      grid(:n, i) = grid(2:n + 1, i) + long
      grid(:n, i) = grid(:n, i) * 2 - long(n:1:-1)
      total = total + sum(square * square) + dot_product(small, order) + sum(grid(::2, i))
      tally(mod(i, 5)) = tally(mod(i, 5)) + i
    end do
    print '(i0,5(1x,i0))', total, tally
  end subroutine
end program
