! A kernel launched from a host parallel region is a new initial thread, with a team of its own.
program launch_from_host_team
  use omp_lib
  implicit none
  integer :: facts(5, 0:2), mine(5), me

  !$omp parallel num_threads(3) private(mine, me)
  me = omp_get_thread_num()
  call look(me, mine)
  facts(:, me) = mine
  !$omp end parallel
  print '(5i2)', facts
contains
  subroutine look(me, mine)
    integer :: me, mine(5)
    !$omp target map(from: mine) if(me /= 1)
    mine(1) = omp_get_thread_num() + omp_get_level()
    mine(2) = omp_get_num_threads()
    mine(3) = merge(1, 0, omp_is_initial_device())
    mine(4) = omp_get_device_num() - merge(omp_get_num_devices(), 0, omp_is_initial_device())
    !$omp parallel num_threads(2)
    !$omp masked
    mine(5) = omp_get_num_threads()
    !$omp end masked
    !$omp end parallel
    !$omp end target
  end subroutine
end program
