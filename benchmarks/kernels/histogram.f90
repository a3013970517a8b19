! A histogram as an array reduction, with a helper function in the loop.
module binning
  implicit none
  integer, parameter :: bins = 64
contains
  pure integer function bin_of(x, width)
    real(8), intent(in) :: x, width
    bin_of = min(int(x / width), bins - 1)
  end function
end module

program histogram
  use binning
  implicit none
  integer, parameter :: n = 100000
  real(8), allocatable :: x(:)
  real(8) :: width, mass(0:bins - 1)
  integer :: i, b, r
  integer(8) :: t0, t1, rate
  x = [(mod(i * 37, 1009) * 0.01d0, i = 1, n)]
  mass = 0
  call system_clock(t0, rate)
  do r = 1, 1500
    width = 0.15d0 + 1d-5 * r
    !$omp parallel do private(b) reduction(+: mass)
    do i = 1, n
      b = bin_of(x(i), width)
      mass(b) = mass(b) + x(i)
    end do
  end do
  call system_clock(t1)
  print '(a,es16.8)', 'checksum', sum([(mass(b) * b, b = 0, bins - 1)])
  print '(a,f10.5)', 'seconds', real(t1 - t0, 8) / rate
end program
