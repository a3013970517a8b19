! Repeated launches on present data, between which something changes that a launch must notice.
program resident_launches
  implicit none
  type :: view
    integer :: calls
    integer, pointer :: cells(:)
  end type
  !$omp declare mapper(view :: v) map(v%calls, v%cells)
  integer, target :: left(4), right(4)
  integer, allocatable :: a(:)
  integer :: round, scalar, kept, device
  type(view) :: v
  left = 1; right = 10; scalar = 0; kept = 5
  v%calls = 0
  allocate(a(3:8), source=0)
  !$omp target enter data map(to: left, right, a(5:8))

  do round = 1, 3
    !$omp target map(tofrom: a(6:7), scalar)
    a(6) = a(6) + 1
    scalar = scalar + a(6)
    !$omp end target
    !$omp target map(to: kept)
    kept = 0
    !$omp end target
  end do
  print '(*(i0,:,1x))', a(6), scalar, kept
  !$omp target map(always, from: a(5:8))
  a(5) = 7
  !$omp end target
  print '(*(i0,:,1x))', a(5:6)

  ! The pointer changes its target, and then only its bounds.
  v%cells => left
  !$omp target enter data map(to: v)
  do round = 1, 6
    if (round == 3) v%cells => right
    if (round == 5) v%cells(0:) => right
    !$omp target map(v)
    v%cells(2) = v%cells(2) + 1
    v%calls = v%calls + 1
    !$omp end target
  end do
  !$omp target update from(left, right, v%calls)
  print '(*(i0,:,1x))', left, right, v%calls

  ! Each device has its own copy.
  !$omp target enter data map(to: left) device(1)
  do round = 1, 4
    device = mod(round, 2)
    !$omp target device(device)
    left(1) = left(1) + round
    !$omp end target
  end do
  !$omp target update from(left)
  print '(i0)', left(1)
  !$omp target update from(left) device(1)
  print '(i0)', left(1)
end program
