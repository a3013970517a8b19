! A result is mapped only to the device, or is released without being copied back.
program main
  implicit none
  real :: y(8), z(8)
  y = 0; z = 0
  !$omp target map(to: y)
  y(2) = 1
  !$omp end target
  print *, y(1)
  print *, y(2) ! expect warning: stale-read y

  !$omp target enter data map(to: z)
  !$omp target map(tofrom: z)
  z(5) = 1
  !$omp end target
  print *, z(5) ! expect warning: stale-read z
  !$omp target exit data map(delete: z)
end program
