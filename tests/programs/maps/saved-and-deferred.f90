! A device procedure has its own saved variables, and a deferred directive keeps its pointer's target.
module saved
  implicit none
contains
  integer function counter()
    !$omp declare target
    integer, save :: calls = 0
    calls = calls + 1
    counter = calls
  end function
  subroutine deferred()
    use omp_lib
    integer, target :: a(4), b(4)
    integer, pointer :: p(:)
    integer(omp_event_handle_kind) :: event
    integer :: order
    a = 0
    b = 0
    !$omp target enter data map(to: a, b)
    a = 1
    b = 1
    !$omp parallel num_threads(2)
    !$omp single
    !$omp task depend(out: order) detach(event)
    !$omp end task
    p => a
    !$omp target update to(p(1:2)) nowait depend(inout: order)
    !$omp target exit data map(from: p) nowait depend(inout: order)
    p => b
    call omp_fulfill_event(event)
    !$omp end single
    !$omp end parallel
    !$omp target exit data map(from: b)
    print '(a,*(1x,i0))', 'deferred', a, b
  end subroutine
end module

subroutine hosts_own()
  implicit none
  integer, save :: table(2) = 0
  integer :: r
  table = 7
  !$omp target map(to: table) map(from: r)
  r = second()
  !$omp end target
  print '(a,*(1x,i0))', 'mapped', r
contains
  integer function second()
    second = table(2)
  end function
end subroutine

program saved_and_deferred
  use saved
  implicit none
  integer :: r(4), i
  r(1) = counter()
  do i = 2, 3
    !$omp target map(tofrom: r)
    r(i) = counter()
    !$omp end target
  end do
  r(4) = counter()
  print '(a,*(1x,i0))', 'saved', r
  call hosts_own()
  call deferred()
end program
