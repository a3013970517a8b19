! `linear`, `detach` and the index of `loop` work on variables wherever they are stored.
module storage
  use omp_lib
  implicit none
  integer :: g, a(6)
  integer(omp_event_handle_kind) :: event
contains
  subroutine orphaned_linear(dummy, heap, step)
    integer :: dummy, i, step
    integer, allocatable :: heap
    integer, save :: saved = 100
    !$omp do linear(g: step) linear(dummy, heap, saved) schedule(static, 1)
    do i = 1, 6
      heap = heap + 1
      saved = saved + 1
      dummy = dummy + 1
      g = g + step
      !$omp parallel num_threads(1)
      a(i) = g + dummy + heap + saved
      !$omp end parallel
    end do
    !$omp single
    print '(a,*(1x,i0))', 'linear', a, g, dummy, heap, saved
    !$omp end single
  end subroutine

  subroutine linear()
    integer :: dummy, i
    integer, allocatable :: heap
    g = 0; dummy = 10; heap = 1000
    !$omp parallel num_threads(3)
    call orphaned_linear(dummy, heap, 2)
    !$omp end parallel
    !$omp parallel do simd linear(g, heap) num_threads(2)
    do i = 1, 6
      g = g + 1
      heap = heap + 1
      a(i) = g + heap
    end do
    print '(a,*(1x,i0))', 'simd', a, g, heap
  end subroutine

  ! Each task must fulfil its own event, though the variable has moved on to the last one's.
  subroutine detach()
    integer(omp_event_handle_kind) :: in_common
    integer(omp_event_handle_kind), save :: saved
    integer(omp_event_handle_kind), allocatable :: heap
    integer :: i, after
    common /events/ in_common, after
    allocate (heap)
    a = 0
    after = 1
    !$omp parallel num_threads(2)
    !$omp single
    do i = 1, 6
      !$omp task detach(event) depend(inout: a)
      a(i) = a(i) + 1
      call omp_fulfill_event(event)
      !$omp end task
      !$omp task detach(saved) depend(inout: a)
      a(i) = a(i) + 1
      call omp_fulfill_event(saved)
      !$omp end task
      !$omp task detach(in_common) depend(inout: a)
      a(i) = a(i) + after
      call omp_fulfill_event(in_common)
      !$omp end task
      !$omp task detach(heap) depend(inout: a)
      a(i) = a(i) + 1
      call omp_fulfill_event(heap)
      !$omp end task
    end do
    !$omp end single
    !$omp end parallel
    print '(a,*(1x,i0))', 'detach', a
  end subroutine

  subroutine indices(k, l, m, n)
    integer :: k, l, m, n
    !$omp loop bind(thread)
    do k = 1, 6
      a(k) = k
    end do
    !$omp parallel num_threads(3)
    !$omp loop collapse(2)
    do l = 6, 1, -2
      do g = 1, 1
        a(l) = g
      end do
    end do
    !$omp end parallel
    !$omp teams loop
    do m = 1, 5
      a(m) = m
    end do
    !$omp target teams loop map(a, n)
    do n = 1, 4
      a(n) = n
    end do
  end subroutine

  ! The second loop reads what the first wrote, with no barrier between them.
  subroutine reproducible()
    integer :: i
    logical :: seen(6)
    a = 0
    !$omp parallel num_threads(3)
    !$omp do order(reproducible: concurrent) schedule(dynamic)
    do i = 1, 6
      if (i == 1) call dawdle()
      a(i) = i
    end do
    !$omp end do nowait
    !$omp do order(reproducible: concurrent) schedule(dynamic)
    do i = 1, 6
      seen(i) = a(i) == i
    end do
    !$omp end parallel
    print '(a,1x,l1)', 'reproducible', all(seen)
  end subroutine

  subroutine dawdle()
    integer(8) :: start, now, rate
    call system_clock(start, rate)
    do
      call system_clock(now)
      if (now - start > rate/50) exit
    end do
  end subroutine
end module

program variables_of_any_storage
  use storage
  integer :: k, l, m, n
  call linear()
  call detach()
  call indices(k, l, m, n)
  print '(a,*(1x,i0))', 'indices', k, l, g, m, n
  call reproducible()
end program
