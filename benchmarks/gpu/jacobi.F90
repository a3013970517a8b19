! Five-point Jacobi sweeps: collapse(2) over assumed-shape arrays.
program jacobi
  implicit none
  integer, parameter :: n = SIDE, reps = REPETITIONS
  real(8), allocatable :: u(:, :), v(:, :)
  integer :: r
  integer(8) :: t0, t1, rate
  allocate(u(n, n))
  u = 1
  u(1, :) = 100
  v = u
  !$omp target enter data map(to: u, v)
  do r = 0, reps
    if (r == 1) call system_clock(t0, rate)
    call sweep(u, v)
    call sweep(v, u)
  end do
  call system_clock(t1)
  !$omp target exit data map(from: u)
  print '(a,es16.8)', 'checksum', sum(u)
  print '(a,f12.6)', 'seconds', real(t1 - t0, 8)/rate
contains
  subroutine sweep(old, new)
    real(8), intent(in) :: old(:, :)
    real(8), intent(inout) :: new(:, :)
    integer :: i, j
    !$omp target teams distribute parallel do collapse(2)
    do j = 2, size(old, 2) - 1
      do i = 2, size(old, 1) - 1
        new(i, j) = 0.25d0*(old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1))
      end do
    end do
  end subroutine
end program
