! No map clauses, so all three arrays go to the device and come back.
program blend
  implicit none
  integer, parameter :: n = 1000000
  real(8), allocatable :: x(:), y(:), z(:)
  integer :: i, step

  allocate(x(n), y(n), z(n), source=0d0)
  call random_number(x)
  y = 1 - x
  do step = 1, 10
    !$omp target teams distribute parallel do
    do i = 1, n
      z(i) = z(i) + x(i) + y(i)
    end do
  end do
  print "(a, f0.1)", "mean ", sum(z) / n
end program
