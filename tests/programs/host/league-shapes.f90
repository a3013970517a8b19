! A league has the teams and threads that it asks for, whatever the cores, and leaves no trace.
program league_shapes
  use omp_lib
  implicit none
  integer :: seen(0:7, 0:7), owner(12), before, i, n
  before = omp_get_max_threads()
  seen = 0
  !$omp teams num_teams(4) thread_limit(3)
  !$omp parallel
  seen(omp_get_thread_num(), omp_get_team_num()) = 1
  !$omp end parallel
  !$omp end teams
  print '(a,*(1x,i0))', '4 x 3', sum(seen, dim=1)
  seen = 0
  !$omp teams num_teams(2)
  !$omp parallel num_threads(5)
  seen(omp_get_thread_num(), omp_get_team_num()) = 1
  !$omp end parallel
  !$omp end teams
  print '(a,*(1x,i0))', '2 x 5', sum(seen, dim=1)
  !$omp teams distribute parallel do num_teams(2) thread_limit(2) &
  !$omp   dist_schedule(static, 4) schedule(static, 1)
  do i = 1, 12
    owner(i) = 10*(omp_get_team_num() + 1) + omp_get_thread_num()
  end do
  print '(a,*(1x,i0))', 'owners', owner
  n = 0
  !$omp teams num_teams(5) if(n > 0) reduction(+: n)
  n = n + 1
  !$omp end teams
  !$omp teams distribute parallel do num_teams(70) thread_limit(4096) schedule(dynamic) reduction(+: n)
  do i = 1, 1000
    n = n + 2
  end do
  print '(a,1x,i0,1x,l1)', 'clamped', n, omp_get_max_threads() == before
  seen = 0
  !$omp teams num_teams(2)
  !$omp parallel if(n < 0) num_threads(3)
  seen(omp_get_thread_num(), omp_get_team_num()) = omp_get_num_threads()
  !$omp end parallel
  !$omp end teams
  print '(a,*(1x,i0))', 'inactive', sum(seen, dim=1)
end program
