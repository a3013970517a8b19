! A cancelled region ends whatever its other threads go on to meet, and leaves later regions intact.
! Tasks that are discarded still destroy their copies.
module cancel_and_carry_on_guards
  implicit none
  integer :: finalized = 0
  type guard
    integer :: id = 0
  contains
    final :: count_one
  end type
contains
  subroutine count_one(self)
    type(guard), intent(inout) :: self
    !$omp atomic
    finalized = finalized + self%id
  end subroutine
end module

program cancel_and_carry_on
  use omp_lib
  use cancel_and_carry_on_guards
  implicit none
  type(guard) :: g
  integer :: passed(7), quitter, i, k, total
  passed = 0
  total = 0
  do quitter = 0, 2
    !$omp parallel num_threads(3)
    !$omp cancel parallel if(omp_get_thread_num() == quitter)
    call synchronize
    call share_out
    !$omp taskgroup
    !$omp barrier
    !$omp end taskgroup
    !$omp barrier
    call pass(1)
    !$omp end parallel

    !$omp parallel num_threads(3) private(k)
    !$omp cancel parallel if(omp_get_thread_num() == quitter)
    !$omp single
    k = 2
    !$omp end single copyprivate(k)
    call pass(k)
    !$omp end parallel

    k = 3
    !$omp parallel num_threads(3)
    !$omp cancel parallel if(omp_get_thread_num() == quitter)
    !$omp do firstprivate(k) lastprivate(k)
    do i = 1, 3
      k = 3
    end do
    call pass(3)
    !$omp end parallel

    !$omp parallel num_threads(3)
    !$omp cancel parallel if(omp_get_thread_num() == quitter)
    !$omp do ordered schedule(static, 1)
    do i = 1, 6
      !$omp ordered
      k = i
      !$omp end ordered
    end do
    call pass(4)
    !$omp end parallel

    !$omp parallel num_threads(3)
    !$omp cancel parallel if(omp_get_thread_num() == quitter)
    !$omp do
    do i = 1, 3
      !$omp cancel do
      call pass(5)
    end do
    !$omp end parallel

    !$omp parallel do num_threads(3) schedule(dynamic) reduction(+: total)
    do i = 1, 30
      total = total + 1
    end do
  end do

  ! The request of the second loop does not reach a thread that is still in the first.
  !$omp parallel num_threads(3)
  !$omp do schedule(static, 298)
  do i = 1, 300
    !$omp cancellation point do
    call pass(6)
  end do
  !$omp end do nowait
  !$omp do
  do i = 1, 3
    !$omp cancel do
  end do
  !$omp end parallel

  g%id = 1
  !$omp parallel num_threads(2)
  !$omp single
  !$omp taskgroup
  !$omp task if(.false.)
  !$omp cancel taskgroup
  !$omp end task
  do i = 1, 9
    !$omp task firstprivate(g)
    call pass(7)
    !$omp end task
  end do
  !$omp end taskgroup
  !$omp end single
  !$omp end parallel
  print '(a,*(1x,i0))', 'total and finalized', total, finalized
  print '(*(l1,:,1x))', passed == merge([0, 0, 0, 0, 0, 300, 0], [9, 9, 9, 9, 9, 300, 9], omp_get_cancellation())
contains
  subroutine synchronize
    !$omp barrier
    !$omp barrier
    !$omp barrier
  end subroutine

  subroutine share_out
    integer :: j
    !$omp do schedule(dynamic)
    do j = 1, 30
    end do
  end subroutine

  subroutine pass(point)
    integer, intent(in) :: point
    !$omp atomic
    passed(point) = passed(point) + 1
  end subroutine
end program
