! A loop bound that an earlier kernel stored in a component or an element is read on the device.
program bounds_set_on_device
  implicit none
  type :: list
    integer :: count, room
    integer :: sizes(2)
  end type
  type(list) :: l, part
  integer :: counts(3), seen, i, k
  integer, allocatable :: lengths(:)
  l = list(1, 9, [1, 1]); counts = 1; k = 2
  part = l
  allocate(lengths(0:3), source=1)
  !$omp target data map(to: l, counts, lengths)
  !$omp target
  l%count = 4
  l%sizes(2) = 5
  counts(2) = 6
  lengths(2) = 7
  !$omp end target

  seen = 0
  !$omp target teams distribute parallel do reduction(+: seen)
  do i = 1, l%count
    seen = seen + 1
  end do
  print '(i0)', seen
  seen = 0
  !$omp target teams distribute reduction(+: seen)
  do i = l%count, l%sizes(k) + l%room
    seen = seen + 1
  end do
  print '(i0)', seen
  seen = 0
  !$omp target teams distribute parallel do reduction(+: seen)
  do i = counts(k), lengths(k) + size(lengths)
    seen = seen + 1
  end do
  print '(i0)', seen
  call through_dummy(counts)
  !$omp end target data

  ! This component is not on the device at all.
  seen = 0
  !$omp target teams distribute parallel do reduction(+: seen) map(to: part%room)
  do i = 1, part%count
    seen = seen + part%room
  end do
  print '(i0)', seen
contains
  subroutine through_dummy(ends)
    integer :: ends(0:), total, j
    total = 0
    !$omp target teams distribute parallel do reduction(+: total)
    do j = 1, ends(1)
      total = total + j
    end do
    print '(i0)', total
  end subroutine
end program
