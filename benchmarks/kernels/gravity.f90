! Accelerations by direct summation, with norm2 in the inner loop.
program gravity
  implicit none
  integer, parameter :: n = 1000
  real(8), allocatable :: position(:, :), acceleration(:, :)
  real(8) :: gap(3), pull(3)
  integer :: i, j, r
  integer(8) :: t0, t1, rate
  position = reshape([(mod(i * 7, 101) * 0.1d0 + i * 1d-3, i = 1, 3 * n)], [3, n])
  acceleration = position
  call system_clock(t0, rate)
  do r = 1, 20
    !$omp parallel do private(j, gap, pull)
    do i = 1, n
      pull = 0
      do j = 1, n
        gap = position(:, j) - position(:, i)
        pull = pull + gap / (norm2(gap) + 0.01d0 * r)**3
      end do
      acceleration(:, i) = pull
    end do
  end do
  call system_clock(t1)
  print '(a,es16.8)', 'checksum', sum(abs(acceleration))
  print '(a,f10.5)', 'seconds', real(t1 - t0, 8) / rate
end program
