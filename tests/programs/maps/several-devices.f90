! Each device has its own copy of mapped and declare target data, and knows its number.
module tally
  implicit none
  integer :: launches = 0, spare
  common /block/ spare
  !$omp declare target(launches, /block/)
end module

program several_devices
  use tally
  use omp_lib
  implicit none
  integer :: a(2), device, last

  last = omp_get_num_devices() - 1
  a = 0
  spare = 5
  !$omp target update to(spare) device(last)
  spare = 0
  call omp_set_default_device(last)
  !$omp target data map(tofrom: a)
  call omp_set_default_device(0)
  do device = 0, last
    !$omp target device(device) map(alloc: a)
    launches = launches + 1
    if (omp_get_device_num() == last) a = [launches, spare]
    !$omp end target
  end do
  !$omp end target data
  print '(*(i0,:,1x))', a, launches
end program
