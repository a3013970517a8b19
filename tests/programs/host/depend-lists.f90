! Dependences on all memory, through depend objects and over iterators, and taskwait on each.
! Every writer is slow, so a dependence that is lost shows as an old value.
module slowly
  use omp_lib
  implicit none
  type :: holder
    integer(omp_depend_kind) :: objects(2)
    integer, allocatable :: data(:)
  end type
contains
  subroutine set(x, value)
    integer :: x, value
    real(8) :: start
    start = omp_get_wtime()
    do while (omp_get_wtime() - start < 0.01d0)
    end do
    x = value
  end subroutine

  function element(v, k)
    integer, target :: v(:)
    integer :: k
    integer, pointer :: element
    element => v(k)
  end function

  subroutine total_later(v, n, total)
    integer :: n, v(n), total
    !$omp task depend(iterator(integer(8) :: k = n:1:-1), in: v(k)) depend(out: total) shared(v, total)
    total = sum(v)
    !$omp end task
  end subroutine
end module

program main
  use slowly
  implicit none
  integer :: x, y, z, grid(2, 3), i, j, total
  integer, target :: v(4)
  integer(omp_depend_kind) :: object
  integer(omp_event_handle_kind) :: event
  type(holder) :: h

  x = 0; y = 0; z = 0; v = 0; grid = 0
  allocate(h%data(3), source=0)
  !$omp parallel num_threads(3) private(event)
  !$omp single
  !$omp task depend(out: x)
  call set(x, 1)
  !$omp end task
  !$omp taskwait depend(in: x)
  print '(a,i0)', 'taskwait ', x

  ! With nowait it only links x to y: waiting here would never end.
  !$omp task depend(out: x) detach(event)
  !$omp end task
  !$omp taskwait depend(in: x) depend(out: y) nowait
  !$omp task depend(in: y)
  print '(a,i0)', 'nowait ', x
  !$omp end task
  call set(x, 2)
  call omp_fulfill_event(event)
  !$omp taskwait

  !$omp task depend(in: x)
  call set(y, 3)
  !$omp end task
  !$omp task depend(in: x) depend(inout: omp_all_memory)
  call set(z, y + 1)
  !$omp end task
  !$omp task depend(in: total)
  call set(x, z + 1)
  !$omp end task
  !$omp taskwait depend(out: omp_all_memory)
  print '(a,i0)', 'all memory ', x

  !$omp depobj(object) depend(inout: x)
  !$omp depobj(h%objects(2)) depend(in: h%data(2:3))
  !$omp task depend(depobj: object)
  call set(x, 6)
  !$omp end task
  !$omp task depend(out: h%data(2:3))
  call set(h%data(2), 7)
  !$omp end task
  !$omp depobj(object) update(in)
  !$omp target map(to: x, h%data) map(from: y) depend(depobj: object, h%objects(2)) depend(out: y) nowait
  y = x * h%data(2)
  !$omp end target
  !$omp taskwait depend(in: y)
  print '(a,i0)', 'objects ', y
  !$omp depobj(h%objects(2)) update(out)
  !$omp task depend(depobj: h%objects(2))
  call set(h%data(3), 8)
  !$omp end task
  !$omp taskwait depend(in: h%data(2:3))
  print '(a,i0)', 'updated ', h%data(3)
  !$omp depobj(object) destroy(object)
  !$omp depobj(h%objects(2)) destroy

  do i = 1, 4
    !$omp task depend(out: element(v, i))
    call set(v(i), i)
    !$omp end task
  end do
  call total_later(v, 4, total)
  !$omp taskwait depend(in: total)
  print '(a,i0)', 'iterator ', total

  ! Inside another task, with iterators named like variables, and one that has no values.
  !$omp task
  do j = 1, 3
    do i = 1, 2
      !$omp task depend(out: grid(i, j))
      call set(grid(i, j), i * j)
      !$omp end task
    end do
  end do
  !$omp target enter data map(to: grid) depend(iterator(i = 1:2, j = 1:3), inout: grid(i, j)) nowait
  !$omp taskwait depend(iterator(i = 1:0), in: grid(i, 1))
  !$omp depobj(object) depend(iterator(j = 1:3:2), in: grid(1, j))
  !$omp target map(from: z) depend(depobj: object)
  z = sum(grid)
  !$omp end target
  !$omp depobj(object) destroy
  !$omp target exit data map(delete: grid) depend(inout: omp_all_memory)
  print '(a,i0,1x,i0)', 'nested ', z, j
  !$omp end task
  !$omp end single
  !$omp end parallel
end program
