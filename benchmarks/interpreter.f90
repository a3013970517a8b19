! The kernels that interpreter.py times. The argument picks one; a wrong result is an error stop.
program kernels
  implicit none
  integer, parameter :: n = 20000, side = 100
  real(8), allocatable :: a(:), b(:)
  real :: grid(side, side), next(side, side)
  integer :: i, j, step, total, bins(0:15)
  character(8) :: kernel

  call get_command_argument(1, kernel)
  select case (kernel)
  case ('triad')
    allocate(a(n), b(n))
    a = 0; b = 1
    do step = 1, 3
      !$omp target teams distribute parallel do map(tofrom: a) map(to: b)
      do i = 1, n
        a(i) = a(i) + 2 * b(i)
      end do
    end do
    if (a(n) /= 6) error stop
  case ('stencil')
    grid = 1; next = 1
    !$omp target data map(to: grid) map(tofrom: next)
    do step = 1, 4
      !$omp target teams distribute parallel do collapse(2)
      do j = 2, side - 1
        do i = 2, side - 1
          next(i, j) = grid(i - 1, j) + grid(i + 1, j) + grid(i, j - 1) + grid(i, j + 1)
        end do
      end do
    end do
    !$omp end target data
    if (next(5, 5) /= 4) error stop
  case ('calls')
    if (fibonacci(23) /= 28657) error stop
  case ('atomics')
    bins = 0; total = 0
    !$omp parallel do reduction(+: total)
    do i = 1, 4 * n
      !$omp atomic
      bins(mod(i, 16)) = bins(mod(i, 16)) + 1
      total = total + 1
    end do
    if (sum(bins) /= total) error stop
  end select
contains
  recursive integer function fibonacci(k) result(f)
    integer, intent(in) :: k
    f = k
    if (k > 1) f = fibonacci(k - 1) + fibonacci(k - 2)
  end function
end program
