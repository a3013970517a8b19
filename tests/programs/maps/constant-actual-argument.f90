! An intent(in) array is not copied back, so it may be a constant in read-only memory.
program constant_actual_argument
  implicit none
  integer, parameter :: primes(3) = [2, 3, 5]
  print '(i0)', total(primes)
contains
  integer function total(x)
    integer, intent(in) :: x(:)
    integer :: s
    !$omp target map(from: s)
    s = x(1) + x(2) + x(3)
    !$omp end target
    total = s
  end function
end program
