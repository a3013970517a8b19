! A barrier is a cancellation point wherever it is written. Without that, these would wait for ever.
module waiting
  use omp_lib
  implicit none
  integer :: after
  logical :: done
contains
  logical function is_done(kind)
    integer :: kind, i
    select case (kind)
    case (1)
      !$omp barrier
    case (2)
      !$omp do schedule(dynamic)
      do i = 1, 4
      end do
    case (3)
      !$omp single
      i = 1
      !$omp end single copyprivate(i)
    case (4)
      !$omp taskgroup
      !$omp barrier
      !$omp end taskgroup
    end select
    is_done = done
  end function

  subroutine wait(kind, test)
    integer :: kind
    procedure(is_done) :: test
    do while (.not. test(kind))
    end do
    !$omp atomic
    after = after + 1
  end subroutine
end module

program cancel_from_callee
  use waiting
  integer :: kind, round
  logical :: right(4, 2)
  do round = 1, 2
    do kind = 1, 4
      after = 0
      done = round == 2 .or. .not. omp_get_cancellation()
      !$omp parallel num_threads(3)
      !$omp cancel parallel if(round == 1 .and. omp_get_thread_num() == mod(kind, 3))
      call wait(kind, is_done)
      !$omp end parallel
      right(kind, round) = after == merge(3, 0, done)
    end do
  end do
  print '(8l1)', right
end program
