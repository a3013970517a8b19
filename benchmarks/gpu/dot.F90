! Dot product as a reduction over teams, whose result the host needs each time.
program dot
  implicit none
  integer, parameter :: n = LENGTH, reps = REPETITIONS
  real(8), allocatable :: x(:), y(:)
  real(8) :: s, total
  integer :: i, r
  integer(8) :: t0, t1, rate
  allocate(x(n), y(n))
  do i = 1, n
    x(i) = 0.5d0*mod(i, 11)
    y(i) = 0.25d0*mod(i, 5)
  end do
  total = 0
  !$omp target enter data map(to: x, y)
  do r = 0, reps
    if (r == 1) call system_clock(t0, rate)
    s = r
    !$omp target teams distribute parallel do reduction(+: s)
    do i = 1, n
      s = s + x(i)*y(i)
    end do
    total = total + s
  end do
  call system_clock(t1)
  print '(a,es16.8)', 'checksum', total
  print '(a,f12.6)', 'seconds', real(t1 - t0, 8)/rate
end program
