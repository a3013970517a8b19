subroutine s()
  ! has: device_type = \(nohost\)
  !$omp declare target device_type(nohost)
end
