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

! Only the member is mapped, although its parent is behind a descriptor.
! CHECK-LABEL: @_QPbehind_descriptor
subroutine behind_descriptor(p)
  type :: pair
    integer :: left, right
  end type
  type(pair), pointer :: p
  ! CHECK: omp.map.info {{.*}} var_ptr_ptr{{.*}} partial_map = true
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
