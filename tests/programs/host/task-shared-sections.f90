! A deferred task that shares a dummy still finds its section and its type after the call has returned.
program task_shared_sections
  use omp_lib
  implicit none
  type cell
    integer :: k = 0
  end type
  type(cell) :: cells(2)
  character(2) :: words(2, 2)
  integer(omp_event_handle_kind) :: event
  integer :: m(4, 6), gate, j
  m = 0
  words = 'ab'
  !$omp parallel num_threads(2)
  !$omp single
  !$omp task detach(event) depend(out: gate)
  !$omp end task
  do j = 1, 6
    call spawn(m(::2, j), j)
  end do
  call spawn_others(cells(1), words(:, 1), m(2, :), m(4, 1:2))
  call spawn_others(cells(2), words(:, 2), m(2:3, 2:3))
  call spawn_loop(m(4, 3:))
  call overwrite_stack
  call omp_fulfill_event(event)
  !$omp end single
  !$omp end parallel
  print '(*(i0,:,1x))', m
  print '(2(i0,1x),*(a,:,1x))', cells, words
contains
  subroutine spawn(column, mark)
    integer :: column(0:)
    integer, value :: mark
    !$omp task shared(column) depend(inout: gate)
    call add(column, mark)
    !$omp end task
  end subroutine

  subroutine spawn_others(object, text, any_rank, maybe)
    class(cell) :: object
    character(*) :: text(:)
    integer :: any_rank(..)
    integer, optional :: maybe(:)
    !$omp task shared(object, text, any_rank, maybe) depend(inout: gate)
    object%k = 10*rank(any_rank) + size(any_rank)
    text(2) = 'xy'
    if (present(maybe)) call add(maybe, 7)
    !$omp end task
  end subroutine

  subroutine spawn_loop(row)
    integer :: row(:), i
    !$omp taskloop nogroup shared(row)
    do i = 1, 1
      call add(row, 9)
    end do
  end subroutine

  subroutine add(values, amount)
    integer :: values(:), amount
    values = values + amount
  end subroutine

  subroutine overwrite_stack
    integer, volatile :: junk(500)
    junk = -1
  end subroutine
end program
