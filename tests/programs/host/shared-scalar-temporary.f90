! Without num_teams, a loop that uses a shared scalar as a temporary gets one team, and so does not race.
program shared_scalar_temporary
  use omp_lib, only: omp_get_num_teams
  implicit none
  integer :: squares(1000), teams(1000), t, i
  !$omp target teams distribute map(from: squares, teams)
  do i = 1, 1000
    t = i*i
    teams(i) = omp_get_num_teams()
    squares(i) = t
  end do
  print '(i0,1x,i0)', sum(squares), maxval(teams)
end program
