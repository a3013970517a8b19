! A Gauss-Seidel sweep as small tasks with dependences.
program wavefront
  implicit none
  integer, parameter :: tiles = 16, edge = 16
  real(8) :: a(0:tiles * edge, 0:tiles * edge)
  integer :: done(0:tiles, 0:tiles), x, y, i, j, r
  integer(8) :: t0, t1, rate
  a = 1; a(0, :) = 2
  call system_clock(t0, rate)
  do r = 1, 300
    !$omp parallel
    !$omp single
    do y = 1, tiles
      do x = 1, tiles
        !$omp task depend(in: done(x - 1, y), done(x, y - 1)) depend(out: done(x, y)) &
        !$omp& firstprivate(x, y) private(i, j)
        do j = (y - 1) * edge + 1, y * edge
          do i = (x - 1) * edge + 1, x * edge
            a(i, j) = (a(i - 1, j) + a(i, j - 1) + a(i, j)) / 3
          end do
        end do
        !$omp end task
      end do
    end do
    !$omp end single
    !$omp end parallel
  end do
  call system_clock(t1)
  print '(a,es16.8)', 'checksum', sum(a)
  print '(a,f10.5)', 'seconds', real(t1 - t0, 8) / rate
end program
