! A task sees the threadprivate copies of the thread that runs it, not of the one that made it.
program threadprivate_in_tasks
  use omp_lib
  implicit none
  integer, save :: me, pair(2)
  integer :: first, second, wrong, started, seen, i
  common /block/ first, second
  !$omp threadprivate(me, pair, /block/)
  wrong = 0
  started = 0
  !$omp parallel num_threads(3) private(seen)
  me = omp_get_thread_num()
  pair = [me, -me]
  second = 10*me
  !$omp barrier
  !$omp master
  !$omp task
  if (any([me, -pair(2), second/10] /= omp_get_thread_num())) wrong = wrong + 1
  !$omp atomic write seq_cst
  started = 1
  !$omp end task
  do
    !$omp atomic read seq_cst
    seen = started
    if (seen == 1) exit
  end do
  !$omp taskloop num_tasks(6) reduction(+: wrong)
  do i = 1, 6
    if (me /= omp_get_thread_num()) wrong = wrong + 1
  end do
  !$omp end master
  !$omp end parallel
  print '(a,1x,i0)', 'wrong copies', wrong
end program
