! A firstprivate copy starts from the host's value, also where the variable is on the device.
program firstprivate_of_resident_data
  implicit none
  integer :: a(2), seen(3)
  integer, allocatable :: b(:)
  complex :: z

  a = 1; b = [1, 1]; z = 1
  !$omp target data map(to: a, b, z)
  a = 2; b(:) = 3; z = 4
  call look(a, b, z)
  !$omp target update from(a, b, z)
  !$omp end target data
  print '(*(i0,:,1x))', seen, a, b, int(real(z))
contains
  subroutine look(a, b, z)
    integer :: a(2)
    integer, allocatable :: b(:)
    complex :: z
    !$omp target firstprivate(a, b, z) map(from: seen)
    seen = [a(2), b(2), int(real(z))]
    a = 0; b(:) = 0; z = 0
    !$omp end target
  end subroutine
end program
