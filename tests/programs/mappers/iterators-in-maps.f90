! Iterators in map, to and from, and a named mapper in an update. The host's values show what moved.
module rows
  implicit none
  type :: row
    integer :: n = 2
    integer, pointer :: p(:)
  end type
  type :: owner
    integer, allocatable :: a(:)
  end type
  type :: table
    type(owner), allocatable :: rows(:)
  end type
  type :: pair
    integer :: kept, moved, data(3)
  end type
  !$omp declare mapper(part: pair :: v) map(v%moved) map(iterator(i = 1:2): v%data(i))
end module

program main
  use rows
  implicit none
  type(row) :: list(3)
  type(owner) :: owners(3)
  type(table) :: t
  type(pair), allocatable :: s
  integer :: grid(2, 4), v(6), i, n, total

  allocate(t%rows(3))
  do i = 1, 3
    allocate(list(i)%p(2), owners(i)%a(2), t%rows(i)%a(2), source=i)
  end do

  ! Pointers, whose array is not listed.
  n = 3
  !$omp target teams distribute parallel do map(iterator(k = 1:n), tofrom: list(k)%p(1:list(k)%n))
  do i = 1, 3
    list(i)%p(2) = list(i)%p(1) * list(i)%n
  end do
  print '(a,*(1x,i0))', 'pointers', (list(i)%p, i = 1, 3)

  ! A region that changes the range, and updates of some of its items.
  !$omp target data map(to: list) map(iterator(k = 1:n), from: list(k)%p) if(n == 3)
  n = 0
  !$omp target update to(iterator(k = 1:3): list(k)%p) from(iterator(k = 1:n): v(k))
  list(1)%p = 7
  list(2)%p = 7
  !$omp target update to(iterator(k = 1:3:2, j = 2:2): list(k)%p(j))
  !$omp end target data
  print '(a,*(1x,i0))', 'region', (list(i)%p, i = 1, 3)

  ! Allocatables follow their own map type, not their record's.
  !$omp target map(to: owners, t) map(iterator(k = 1:3:2), tofrom: owners(k)%a, t%rows(k)%a)
  do i = 1, 3
    owners(i)%a(1) = 10 * owners(i)%a(2)
    t%rows(i)%a(2) = 20 * t%rows(i)%a(1)
  end do
  !$omp end target
  print '(a,*(1x,i0))', 'allocatables', (owners(i)%a(1), t%rows(i)%a(2), i = 1, 3)

  ! Deferred, one after another.
  !$omp parallel num_threads(2)
  !$omp single
  !$omp target enter data map(to: list) map(iterator(k = 1:3), to: list(k)%p) depend(out: n) nowait
  !$omp target map(iterator(k = 1:3), always, from: list(k)%p) depend(inout: n) nowait
  list(3)%p(1) = list(1)%p(2) + list(2)%p(2)
  !$omp end target
  !$omp target exit data map(iterator(k = 1:3), release: list(k)%p) map(release: list) depend(inout: n) nowait
  !$omp taskwait depend(in: n)
  print '(a,*(1x,i0))', 'deferred', list(3)%p
  !$omp end single
  !$omp end parallel

  ! Each directive counts the array once, however many items it has.
  !$omp target enter data map(to: list) map(iterator(k = 1:3), to: list(k)%p)
  !$omp target enter data map(iterator(k = 1:2), alloc: list(k)%p)
  !$omp target
  list(2)%n = list(3)%p(1)
  !$omp end target
  !$omp target exit data map(iterator(k = 1:3), release: list(k)%p)
  !$omp target exit data map(from: list)
  !$omp target exit data map(iterator(k = 1:2), release: list(k)%p)
  !$omp target enter data map(iterator(k = 1:3), to: t%rows(k)%a)
  !$omp target map(alloc: t%rows)
  t%rows(3)%a(1) = -t%rows(1)%a(2)
  !$omp end target
  !$omp target exit data map(iterator(k = 1:3), from: t%rows(k)%a)
  print '(a,*(1x,i0))', 'counts', list%n, t%rows(3)%a(1)

  ! Parts of one array.
  grid = 1
  v = 1
  !$omp target map(iterator(j = 2:3), tofrom: grid(:, j), v(j))
  grid(2, 2:3) = 5
  v(3) = 6
  !$omp end target
  print '(a,*(1x,i0))', 'sections', grid, v

  allocate(s)
  s%data = 1
  s%kept = 1
  s%moved = 1
  !$omp target data map(to: s)
  s%kept = 2
  s%moved = 2
  s%data = 2
  !$omp target update to(mapper(part), present: s) if(target update: n == 0)
  !$omp target map(from: total)
  total = 100 * s%kept + 10 * s%moved + sum(s%data)
  s%kept = 3
  s%moved = 3
  s%data = 3
  !$omp end target
  !$omp target update from(mapper(part): s)
  !$omp end target data
  print '(a,*(1x,i0))', 'mapper', total, s%kept, s%moved, s%data
end program
