! STREAM triad on arrays far larger than a GPU's caches.
program triad
  implicit none
  integer, parameter :: n = LENGTH, reps = REPETITIONS
  real(8), allocatable :: a(:), b(:), c(:)
  real(8) :: s
  integer :: i, r
  integer(8) :: t0, t1, rate
  allocate(a(n), b(n), c(n))
  do i = 1, n
    b(i) = mod(i, 7)
  end do
  c = 2
  !$omp target enter data map(alloc: a) map(to: b, c)
  do r = 0, reps
    if (r == 1) call system_clock(t0, rate)
    s = 1d-4*r
    !$omp target teams distribute parallel do
    do i = 1, n
      a(i) = b(i) + s*c(i)
    end do
  end do
  call system_clock(t1)
  !$omp target exit data map(from: a)
  print '(a,es16.8)', 'checksum', sum(a)
  print '(a,f12.6)', 'seconds', real(t1 - t0, 8)/rate
end program
