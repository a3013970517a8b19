! RUN: xdsl-opt %s -p omp-repair-maps,omp-choose-captures,omp-deepen-maps | filecheck %s

module types
  type :: flat
    integer :: a, b
  end type
  type :: deep
    integer :: n
    real, allocatable :: items(:)
  end type
contains
  ! CHECK-NOT: omp_default_mapper
  ! CHECK-LABEL: @_QMtypesPmove
  subroutine move(points, d)
    type(flat), allocatable :: points(:)
    type(deep) :: d
    ! CHECK-NOT: mapper(
    ! CHECK: omp.target_enter_data
    !$omp target enter data map(to: points)
    ! CHECK: omp.map.info {{.*}} mapper(@_QMtypesTdeep.deep)
    !$omp target update to(d)
  end subroutine

  ! A record that no clause lists may be present in part, so the launch must know its fields.
  subroutine unlisted(d)
    type(deep) :: d
    ! CHECK: omp.map.info {{.*}} xomp.field_offsets = array<i64: 0, 8>
    !$omp target
    d%n = 1
    !$omp end target
  end subroutine
end module

! The record moves in one piece, and then its allocatable.
! CHECK: omp.declare_mapper @_QMtypesTdeep.deep
! CHECK: [[DATA:%\w+]] = omp.map.info {{.*}} map_clauses(tofrom) capture(ByRef) var_ptr_ptr
! CHECK: map_clauses(tofrom) capture(ByRef) members(%{{\w+}}, [[DATA]] : [1], [1, 0] :
! CHECK-NOT: partial_map = true
