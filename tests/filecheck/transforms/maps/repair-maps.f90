! RUN: xdsl-opt %s -p omp-repair-maps | filecheck %s

! CHECK-LABEL: @_QPrepeated
subroutine repeated(n)
  integer :: n
  ! CHECK: [[N:%\w+]] = omp.map.info {{.*}} map_clauses(tofrom)
  ! CHECK-NEXT: omp.target map_entries([[N]] -> %{{\w+}} : !fir.ref<i32>)
  !$omp target map(to: n) map(from: n)
  n = n + 1
  !$omp end target
end subroutine

! Only the member is mapped, although its parent is behind a descriptor. The clause lists the root.
! CHECK-LABEL: @_QPbehind_descriptor
subroutine behind_descriptor(p)
  type :: pair
    integer :: left, right
  end type
  type(pair), pointer :: p
  ! CHECK: omp.map.info {{.*}} var_ptr_ptr{{.*}} partial_map = true
  ! CHECK: omp.target_update map_entries(%{{\w+}} : !fir.ref
  !$omp target update from(p%right)
end subroutine

! The member is mapped where it is, not through a temporary descriptor.
! CHECK-LABEL: @_QPlower_bounds
subroutine lower_bounds()
  type :: patch
    integer :: id, cells(0:3)
  end type
  type(patch) :: p
  ! CHECK: [[CELLS:%\w+]] = omp.map.info var_ptr({{.*}}, !fir.array<4xi32>) map_clauses(to) capture(ByRef) bounds
  ! CHECK: members([[CELLS]] : [1] : !fir.ref<!fir.array<4xi32>>)
  !$omp target enter data map(to: p%cells(1:2))
end subroutine

module records
  type :: leaf
    integer :: n
    integer, pointer :: cells(:)
  end type
  type :: bag
    integer :: id
    type(leaf), pointer :: tip
    integer, allocatable :: items(:)
  end type
  type :: shelf
    type(bag) :: bags(0:1)
  end type
contains
  ! Flang adds the allocatable that the kernel mentions, but the record is mapped whole.
  ! CHECK-LABEL: func.func @_QMrecordsPwhole
  subroutine whole(b)
    type(bag) :: b
    ! CHECK-NOT: {{fir.load|implicit_map}}
    ! CHECK: omp.target
    !$omp target
    b%items(1) = 1
    !$omp end target
  end subroutine

  ! Beside a listed member it stays, but not with that member's map type.
  ! CHECK-LABEL: @_QMrecordsPunlisted
  subroutine unlisted(b)
    type(bag) :: b
    ! CHECK: map_clauses(implicit, tofrom) capture(ByRef) var_ptr_ptr
    !$omp target map(from: b%id)
    b%id = b%items(1)
    !$omp end target
  end subroutine

  ! CHECK-LABEL: @_QMrecordsPconstant
  subroutine constant(a)
    integer, intent(in) :: a(3)
    ! CHECK: map_clauses(to) {{.*}} {name = "a"}
    !$omp target data map(tofrom: a)
    !$omp end target data
  end subroutine

  ! `cells` goes below the listed `tip`, and not below a second one that Flang made up.
  ! CHECK-LABEL: @_QMrecordsPpointee_and_member
  subroutine pointee_and_member(b)
    type(bag) :: b
    ! CHECK: members({{.*}} : [1], [1, 0], [1, 0, 1], [1, 0, 1, 0] :
    !$omp target enter data map(to: b%tip%cells, b%tip)
  end subroutine

  ! CHECK-LABEL: @_QMrecordsPrepeated_member
  subroutine repeated_member(b)
    type(bag) :: b
    ! CHECK: [[ID:%\w+]] = omp.map.info {{.*}} map_clauses(tofrom) {{.*}} {name = "b%id"
    ! CHECK: members([[ID]] : [0] :
    !$omp target data map(to: b%id) map(from: b%id)
    !$omp end target data
  end subroutine

  ! The subscript counts from the component's own lower bound.
  ! CHECK-LABEL: @_QMrecordsPsubscripts
  subroutine subscripts(s)
    type(shelf) :: s
    ! CHECK: fir.array_coor
    ! CHECK: [[SHAPE:%\w+]] = fir.shape_shift
    ! CHECK-NEXT: fir.array_coor %{{\w+}}([[SHAPE]])
    !$omp target enter data map(to: s%bags(0)%items)
  end subroutine

  ! The mapper that Flang invents for `bag` goes. The user's is noted where it is in scope.
  ! CHECK-LABEL: @_QMrecordsPdefault_mappers
  subroutine default_mappers(b)
    type(bag) :: b
    !$omp declare mapper(leaf :: v) map(v%n)
    ! CHECK-NOT: mapper(
    ! CHECK: xomp.default_mappers = ["{{\w+}}leaf_omp_default_mapper"]
    !$omp target map(b)
    b%id = 1
    !$omp end target
  end subroutine
end module
