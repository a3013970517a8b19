! Teams are as many as asked for, each with its own state and its own limit on threads.
module league_helpers
  use omp_lib
  implicit none
contains
  subroutine fork_exactly(n, sizes)
    integer :: n, sizes(0:)
    !$omp parallel num_threads(n)
    !$omp single
    !$omp task shared(sizes)
    sizes(omp_get_team_num()) = omp_get_num_threads()
    !$omp end task
    !$omp end single nowait
    !$omp end parallel
  end subroutine

  subroutine orphan(owner)
    integer :: owner(:), i
    !$omp distribute dist_schedule(static, 1)
    do i = 1, size(owner)
      owner(i) = omp_get_team_num()
    end do
  end subroutine

  subroutine own_state()
    integer :: a(2000), i, k, n
    k = 0
    !$omp teams num_teams(40) firstprivate(k)
    !$omp distribute dist_schedule(static)
    do i = 1, 40
      k = k + 1
      a(i) = k
    end do
    !$omp end teams
    print '(a,2(1x,i0))', 'state', maxval(a(:40)), sum(a(:40))
    !$omp target teams distribute num_teams(2000) firstprivate(k) dist_schedule(static) map(from: a)
    do i = 1, 2000
      k = k + 1
      a(i) = k
    end do
    n = 0
    !$omp teams num_teams(1500) reduction(+: n)
    n = n + 1
    !$omp end teams
    print '(a,3(1x,i0))', 'many', maxval(a), sum(a), n
    !$omp teams num_teams(5)
    call orphan(a(:7))
    !$omp end teams
    print '(a,*(1x,i0))', 'orphan', a(:7), omp_get_team_num(), omp_get_num_teams()
  end subroutine

  subroutine teams_of_one()
    integer :: levels(3, 0:2), inner(0:2)
    logical :: active(0:2)
    !$omp target teams num_teams(3) thread_limit(4) map(from: active, levels, inner)
    !$omp parallel num_threads(1)
    active(omp_get_team_num()) = omp_in_parallel()
    levels(:, omp_get_team_num()) = [omp_get_level(), omp_get_active_level(), omp_get_num_teams()]
    call fork_exactly(3, inner)
    !$omp end parallel
    !$omp end target teams
    print '(a,3(1x,l1),*(1x,i0))', 'inactive', active, levels(:, 2), inner
  end subroutine

  subroutine in_callee()
    integer :: sizes(0:2), n
    !$omp teams num_teams(3) private(n)
    n = 35 - 16*omp_get_team_num()
    call fork_exactly(n, sizes)
    !$omp end teams
    print '(a,*(1x,i0))', 'callee', sizes
    !$omp teams num_teams(3) thread_limit(5)
    call fork_exactly(9, sizes)
    !$omp end teams
    print '(a,*(1x,i0))', 'limited', sizes
  end subroutine

  subroutine nested_within_limit()
    integer :: limit, inner, i, before(2)
    before = [omp_get_max_threads(), omp_get_thread_limit()]
    call omp_set_max_active_levels(2)
    call omp_set_teams_thread_limit(5)
    !$omp teams distribute parallel do num_threads(3)
    do i = 1, 1
      limit = omp_get_thread_limit()
      !$omp parallel num_threads(6)
      !$omp masked
      inner = omp_get_num_threads()
      !$omp end masked
      !$omp end parallel
    end do
    print '(a,2(1x,i0),1x,l1)', 'nested', limit, inner, &
      all(before == [omp_get_max_threads(), omp_get_thread_limit()])
  end subroutine
end module

program league_guarantees
  use league_helpers
  call own_state()
  call teams_of_one()
  call in_callee()
  call nested_within_limit()
end program
