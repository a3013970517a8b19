! Dynamic and guided loops that run many times in one region, with threads far apart.
program counted_schedules
  implicit none
  integer :: hits(0:300, 40), grid(7, 9), round, i, j, last, total
  hits = 0; grid = 0; total = 0
  !$omp parallel private(round)
  do round = 1, 40
    !$omp do schedule(dynamic, 3)
    do i = 0, mod(round * 37, 301) - 20
      hits(i, round) = hits(i, round) + 1
    end do
    !$omp end do nowait
    !$omp do schedule(guided, 2)
    do i = 300, max(mod(round * 37, 301) - 19, 0), -1
      hits(i, round) = hits(i, round) + 1
    end do
    !$omp end do nowait
  end do
  !$omp end parallel
  print '(l1)', all(hits == 1)

  do round = 1, 3
    !$omp parallel do collapse(2) schedule(guided) lastprivate(last)
    do j = 1, 9
      do i = 1, 7
        grid(i, j) = grid(i, j) + 1
        last = 10 * j + i
      end do
    end do
  end do
  print '(l1,1x,i0)', all(grid == 3), last

  !$omp target teams distribute parallel do num_teams(2) dist_schedule(static, 7) &
  !$omp& schedule(dynamic) reduction(+: total)
  do i = 1, 100
    total = total + i
  end do
  print '(i0)', total
end program
