subroutine s(a)
  real :: a(2)
  ! has: has_device_addr
  !$omp target is_device_ptr(a)
  a(1) = 1
  !$omp end target
end
