! What a NaN does to max and min does not depend on -O, or on the number of threads.
module m
  use ieee_arithmetic
  implicit none
contains
  subroutine show(x)
    real, intent(in) :: x(:)
    print '(*(f10.1))', x
  end subroutine

  subroutine reductions(x, n)
    integer :: n, i
    real :: x(n), high, low, swapped, three, tested, pair(2), whole(2)
    high = 0; low = 99; swapped = 0; three = 0; tested = 0; pair = 0; whole = 0
    !$omp parallel do reduction(max: high, swapped, three, tested, pair, whole) reduction(min: low)
    do i = 1, n
      high = max(high, x(i))
      low = min(low, x(i))
      swapped = max(x(i), swapped)
      three = max(three, x(i), x(n + 1 - i))
      if (x(i) > tested) tested = x(i)
      pair(mod(i, 2) + 1) = max(pair(mod(i, 2) + 1), x(i))
      whole = max(whole, [x(i), -x(i)])
    end do
    call show([high, low, swapped, three, tested, pair, whole])
    high = 0
    !$omp simd reduction(max: high)
    do i = 1, n
      high = max(high, x(i))
    end do
    low = 99
    !$omp target teams distribute parallel do reduction(min: low)
    do i = 1, n
      low = min(low, x(i))
    end do
    call show([high, low])
  end subroutine

  ! The variable itself becomes a NaN, which the next max replaces.
  subroutine assigned(x, n)
    integer :: n, i
    real :: x(n), high
    high = 0
    !$omp parallel do reduction(max: high) num_threads(1)
    do i = 1, n
      if (x(i) /= x(i)) high = x(i)
      high = max(high, 3.0)
    end do
    call show([high])
  end subroutine

  subroutine atomics(x, n)
    integer :: n, i
    real :: x(n), high, low
    high = 0; low = 99
    !$omp parallel do
    do i = 1, n
      !$omp atomic
      high = max(high, x(i))
      !$omp atomic
      low = min(x(i), low)
    end do
    call show([high, low])
  end subroutine

  subroutine intrinsics(x)
    real :: x(:), table(size(x), 2)
    table = spread(x, 2, 2)
    call show([maxval(x), minval(x), maxval(table, 1), maxval(x, x /= 7), maxval(x(2:))])
    print '(*(i10))', maxloc(x), minloc(x), maxloc(table), maxloc(table, 1), minloc(x, x /= 7)
  end subroutine
end module

program p
  use m
  real :: x(100), nan, inf
  integer :: i
  nan = ieee_value(nan, ieee_quiet_nan)
  inf = ieee_value(inf, ieee_positive_inf)
  x = 5
  x(2:4) = [9.0, 8.0, -2.0]
  x(5:100:5) = nan
  call reductions(x, 100)
  call assigned(x, 100)
  call atomics(x, 100)
  call intrinsics([nan, 1.0, 2.0])
  call intrinsics([2.0, nan, 1.0])
  call intrinsics([1.0, 2.0, nan])
  call intrinsics([nan, nan, nan])
  call intrinsics([nan, -inf, -inf])
  call intrinsics([inf, inf, nan])
end program
