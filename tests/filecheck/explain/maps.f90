! RUN: xomp explain %s | filecheck %s

module lists
  type node
    integer :: key
    real, allocatable :: values(:)
    type(node), pointer :: next
  end type
  !$omp declare mapper(payload: node :: x) map(to: x%key) map(tofrom: x%values)
  type tree
    type(node) :: left, right
    real :: weights(8)
  end type
  !$omp declare mapper(both: tree :: t) map(mapper(payload), tofrom: t%left, t%right)
contains

! A mapper's maps move only where the construct's does.
! CHECK-LABEL: target map(mapper(both), from: root)
! CHECK:      maps:
! CHECK-NEXT: root from, mapper both 224 bytes
! CHECK-NEXT: `- t only these members
! CHECK-NEXT:    |- t%left from, mapper payload 96 bytes
! CHECK-NEXT:    | `- x only these members
! CHECK-NEXT:    |    |- x%key alloc 4 bytes
! CHECK-NEXT:    |    `- x%values descriptor 48 bytes
! CHECK-NEXT:    |       `- data from 4*size(x%values, 1) bytes
! CHECK-NEXT:    `- t%right from, mapper payload (as above) 96 bytes
subroutine decay(root)
  type(tree) :: root
  !$omp target map(mapper(both), from: root)
  root%left%values = 1
  !$omp end target
end subroutine

! CHECK-LABEL: target teams loop collapse(2) num_teams(n / 2)
! CHECK-NEXT: kernel: spmd
! CHECK:      loop to size(a, 2), n - 1
! CHECK:      num_teams n/2
! CHECK-DAG:  root%weights(2:5) to, always 16 bytes
! CHECK-DAG:  `- data tofrom, implicit 8*size(a, 1)*size(a, 2) bytes
subroutine sizes(root, a, n)
  type(tree) :: root
  real(8) :: a(:, :)
  !$omp target teams loop collapse(2) num_teams(n / 2) map(always, to: root%weights(2:5))
  do j = 1, size(a, 2)
    do i = 1, n - 1
      a(i, j) = root%weights(2)
    end do
  end do
end subroutine
end module

! CHECK-LABEL: target map(to: list)
! CHECK:      list to, mapper (deep copy) 48 bytes
! CHECK-NEXT: `- each to 48 bytes
! CHECK-NEXT:    `- each%next descriptor 40 bytes
! CHECK-NEXT:       `- data to, mapper (deep copy) (as above) 48 bytes
subroutine recursion
  type cell
    integer :: value
    type(cell), allocatable :: next
  end type
  type(cell) :: list
  !$omp target map(to: list)
  list%value = 1
  !$omp end target
end subroutine
