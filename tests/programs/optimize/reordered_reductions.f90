! Reductions may be reordered, and nothing else may. All sums here are exact in any order.
program reordered_reductions
  implicit none
  integer, parameter :: n = 203
  real(8) :: x(n), total, product, high, low, kept(4), running, scratch(2), y(n)
  complex(8) :: z
  integer :: i, j

  x = [(mod(i * 37, 101) - 50, i = 1, n)]
  total = 1; product = 1; high = -1000; low = 1000; z = 0
  !$omp parallel do reduction(+: total, z) reduction(*: product) &
  !$omp reduction(max: high) reduction(min: low)
  do i = 1, n
    total = total + x(i) - 2 * x(n + 1 - i)
    z = z + cmplx(x(i), 1, 8)
    if (mod(i, 20) == 0) product = 2 * product
    high = max(x(i), high, -2 * x(i))
    low = min(low, x(i) + i)
  end do
  print '(6f10.1)', total, product, high, low, z

  high = -1000; low = 1000
  !$omp parallel do simd reduction(max: high) reduction(min: low)
  do i = 1, n
    if (x(i) - i > high) high = x(i) - i
    if (low >= abs(x(i)) + i) low = abs(x(i)) + i
  end do
  print '(2f10.1)', high, low

  ! Added in order, each 1 is lost.
  y = 1; y(1) = 2d0**60; y(n) = -y(1)
  !$omp parallel do private(running, i)
  do j = 1, 4
    running = 0
    do i = 1, n
      running = running + y(i)
    end do
    kept(j) = running
  end do
  print '(4f10.1)', kept

  ! Each lane needs its own scratch array, and safelen allows a dependence at a distance.
  !$omp simd private(scratch) simdlen(4)
  do i = 1, n
    scratch = 0
    scratch(1 + mod(i, 2)) = x(i)
    y(i) = scratch(1 + mod(i / 2, 2))
  end do
  j = 3 + nint(kept(1))
  !$omp simd safelen(3)
  do i = 4, n
    y(i) = y(i) + y(i - j)
  end do
  print '(f10.1)', sum(y)
end program
