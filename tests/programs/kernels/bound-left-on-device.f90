! A loop bound that an earlier kernel left on the device is read there, not from the host's old copy.
program bound_left_on_device
  implicit none
  integer :: a(6), n, extra, i

  a = 0
  n = 1
  extra = 1
  !$omp target enter data map(to: n)
  !$omp target map(alloc: n)
  n = 4
  !$omp end target
  !$omp target teams distribute parallel do map(alloc: n) map(tofrom: a)
  do i = 1, n + extra
    a(i) = i
  end do
  print '(*(i0,:,1x))', a
end program
