! Device addresses used on the host, and host addresses given to a device.
program main
  use iso_c_binding
  use omp_lib
  implicit none
  integer, target :: a(16), b(16)
  integer, pointer :: view(:)
  type(c_ptr) :: memory, host
  integer :: device, status, x
  a = 1; b = 2
  device = omp_get_default_device()

  !$omp target data map(tofrom: a) use_device_addr(a)
  a(1) = 5 ! expect error: unmapped-access a
  !$omp end target data

  memory = omp_target_alloc(32_c_size_t, device)
  call c_f_pointer(memory, view, [8])
  print *, view ! expect error: unmapped-access view
  !$omp target is_device_ptr(memory) map(from: x)
  block
    integer, pointer :: cells(:)
    call c_f_pointer(memory, cells, [9])
    x = cells(1) + 1 ! expect error: uninitialized-read cells
    cells(9) = 0 ! expect error: out-of-bounds cells
  end block
  !$omp end target
  status = omp_target_memcpy(memory, c_loc(b), 64_c_size_t, 0_c_size_t, 0_c_size_t, device, omp_get_initial_device()) ! expect error: out-of-bounds

  host = c_loc(b)
  !$omp target is_device_ptr(host)
  block
    integer, pointer :: cells(:)
    call c_f_pointer(host, cells, [16])
    cells(1) = 0 ! expect error: unmapped-access b
  end block
  !$omp end target

  call omp_target_free(memory, device)
  call omp_target_free(memory, device) ! expect error: use-after-free memory
end program
