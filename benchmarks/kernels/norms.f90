! Sum, maximum and count in one reduction over an assumed-shape matrix.
module measures
  implicit none
contains
  subroutine measure(a, limit, squares, largest, over)
    real, intent(in) :: a(:, :), limit
    real(8), intent(out) :: squares
    real, intent(out) :: largest
    integer, intent(out) :: over
    integer :: i, j
    squares = 0; largest = 0; over = 0
    !$omp target teams distribute parallel do private(i) &
    !$omp reduction(+: squares, over) reduction(max: largest)
    do j = 1, size(a, 2)
      do i = 1, size(a, 1)
        squares = squares + a(i, j)**2
        largest = max(largest, abs(a(i, j)))
        if (a(i, j) > limit) over = over + 1
      end do
    end do
  end subroutine
end module

program norms
  use measures
  implicit none
  integer, parameter :: n = 320
  real, allocatable :: a(:, :)
  real(8) :: squares, total
  real :: largest
  integer :: i, r, over
  integer(8) :: t0, t1, rate
  a = reshape([(mod(i, 23) * 0.25 - 2, i = 1, n * n)], [n, n])
  total = 0
  !$omp target enter data map(to: a)
  call system_clock(t0, rate)
  do r = 1, 2500
    call measure(a, 1e-3 * r, squares, largest, over)
    total = total + squares + largest + over
  end do
  call system_clock(t1)
  print '(a,es16.8)', 'checksum', total
  print '(a,f10.5)', 'seconds', real(t1 - t0, 8) / rate
end program
