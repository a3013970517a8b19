! With cancellation on, each kind of region ends early and destroys its private copies; with it off, none does.
module cancel_everything_guards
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
    finalized = finalized + 1
  end subroutine
end module

program cancel_everything
  use omp_lib
  use cancel_everything_guards
  implicit none
  type(guard) :: g
  integer :: passed(5), round, i
  passed = 0
  do round = 1, 20
    !$omp parallel num_threads(3) private(g)
    g%id = 1
    !$omp barrier
    !$omp cancel parallel if(omp_get_thread_num() == mod(round, 3))
    !$omp do
    do i = 1, 3
      g%id = i
    end do
    call pass(1)
    !$omp end parallel
  end do
  !$omp parallel num_threads(3)
  !$omp do schedule(dynamic)
  do i = 1, 60
    !$omp cancel do
    call pass(2)
  end do
  !$omp do schedule(dynamic)
  do i = 1, 60
    !$omp cancellation point do
    call pass(3)
  end do
  !$omp sections
  !$omp section
  !$omp cancel sections
  call pass(4)
  !$omp end sections
  !$omp single
  !$omp taskgroup
  !$omp task
  !$omp cancel taskgroup
  call pass(5)
  !$omp end task
  !$omp end taskgroup
  !$omp end single
  !$omp end parallel
  print '(a,1x,i0)', 'finalized', finalized
  print '(*(l1,:,1x))', passed == merge([0, 0, 60, 0, 0], [60, 60, 60, 1, 1], omp_get_cancellation())
contains
  subroutine pass(point)
    integer, intent(in) :: point
    !$omp atomic
    passed(point) = passed(point) + 1
  end subroutine
end program
