! A thread sees what others wrote before a barrier, a flush or an atomic, however loads are moved.
module rounds
  use omp_lib
  implicit none
  integer :: level
  integer, allocatable :: work(:)
contains
  subroutine wait_for_team()
    !$omp barrier
  end subroutine

  ! Only the other threads write what this one reads.
  subroutine watch(value, total)
    integer :: value, total
    integer :: round
    do round = 1, 20
      call wait_for_team()
      total = total + value
      call wait_for_team()
    end do
  end subroutine

  subroutine announce(value)
    integer :: value
    integer :: round
    do round = 1, 20
      value = round
      call wait_for_team()
      call wait_for_team()
    end do
  end subroutine
end module

program changed_across_barriers
  use rounds
  implicit none
  integer :: round, i, total, seen, ready, message

  total = 0
  !$omp parallel num_threads(3) private(round)
  do round = 1, 10
    !$omp single
    level = round
    if (allocated(work)) deallocate(work)
    allocate(work(round:3 * round), source=round)
    !$omp end single
    !$omp do reduction(+: total)
    do i = round, 3 * round
      total = total + level * work(i) + size(work)
    end do
  end do
  !$omp end parallel
  print '(a,i0)', 'reallocated ', total

  total = 0
  !$omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) then
    call announce(level)
  else
    call watch(level, total)
  end if
  !$omp end parallel
  print '(a,i0)', 'dummies ', total

  ready = 0; message = 0
  !$omp parallel num_threads(2) private(seen)
  if (omp_get_thread_num() == 1) then
    message = 42
    !$omp atomic write release
    ready = 1
  else
    total = -1
    do i = 1, huge(i) - 1
      !$omp atomic read acquire
      seen = ready
      if (seen == 1) total = message
      if (seen == 1) exit
    end do
  end if
  !$omp end parallel
  print '(a,i0)', 'message ', total

  level = 0; total = 0
  !$omp parallel num_threads(3) reduction(+: total)
  !$omp do reduction(+: level)
  do i = 1, 10
    level = level + i
  end do
  !$omp do lastprivate(message)
  do i = 1, 10
    message = i * level
  end do
  !$omp do
  do i = 1, 10
    total = total + message
  end do
  !$omp end parallel
  print '(a,i0)', 'clauses ', total
end program
