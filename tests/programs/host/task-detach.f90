! A detached task is complete only once its event is fulfilled, by itself or by another task.
program task_detach
  use omp_lib
  implicit none
  integer(omp_event_handle_kind) :: event
  integer :: token, value, sum, i
  value = 0
  sum = 0
  !$omp parallel num_threads(2)
  !$omp single
  !$omp task detach(event) depend(out: token)
  token = 1
  !$omp end task
  !$omp task depend(in: token)
  print '(a,1x,i0)', 'after the event', value
  !$omp end task
  value = 42
  call omp_fulfill_event(event)
  !$omp taskwait
  !$omp task detach(event) depend(out: value)
  value = 7
  call omp_fulfill_event(event)
  !$omp end task
  do i = 1, 5
    !$omp task depend(mutexinoutset: sum) depend(in: value)
    sum = sum + i*value
    !$omp end task
  end do
  !$omp task if(.false.) depend(in: sum)
  print '(a,1x,i0)', 'undeferred', sum
  !$omp end task
  !$omp task detach(event) depend(out: token) if(.false.)
  value = 1
  !$omp end task
  !$omp task depend(in: token)
  print '(a,1x,i0)', 'after an undeferred task and its event', value
  !$omp end task
  !$omp taskyield
  value = value + 1
  call omp_fulfill_event(event)
  !$omp end single
  !$omp end parallel
end program
