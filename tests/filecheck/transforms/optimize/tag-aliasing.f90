! RUN: xdsl-opt %s -p fir-prune,fir-tag-aliasing | filecheck %s

! CHECK-LABEL: func.func @_QPdistinct
! CHECK-SAME:  {fir.bindc_name = "a", llvm.noalias}
! CHECK:       fir.load %{{.*}} {llvm.noalias_scopes = {{\[}}[[A:#llvm.alias_scope<.*>]]{{\]}}} : !fir.ref<f32>
! CHECK:       fir.store %{{.*}} {llvm.alias_scopes = {{\[}}[[A]]{{\]}}} : !fir.ref<f32>
subroutine distinct(a, b)
  real :: a(100), b(100)
  !$omp parallel do
  do i = 1, 100
    a(i) = b(i)
  end do
end subroutine

! CHECK-LABEL: func.func @_QPtargets
! CHECK-NOT:   llvm.{{.*}}alias
subroutine targets(a, b)
  real, target :: a(100), b(100)
  !$omp parallel do
  do i = 1, 100
    a(i) = b(i)
  end do
end subroutine

! CHECK-LABEL: func.func @_QPoverlaid
! CHECK-NOT:   llvm.{{.*}}alias
subroutine overlaid
  real :: a(100), b(100)
  equivalence (a(2), b(1))
  !$omp parallel do
  do i = 1, 100
    a(i) = b(i)
  end do
end subroutine

! Other threads write the arrays before the barrier, and the scopes hold for one call only.
! CHECK-LABEL: func.func @_QPorphaned
! CHECK-SAME:  {fir.bindc_name = "b"}) attributes {llvm.no_inline}
! CHECK:       llvm.alias_scopes
subroutine orphaned(a, b)
  real :: a(100), b(100)
  !$omp do
  do i = 1, 100
    a(i) = b(i)
  end do
end subroutine

! CHECK-LABEL: func.func @_QPcalls
! CHECK:       fir.call @_QFcallsPapart{{.*}} {llvm.noalias_scopes =
! CHECK:       fir.call @_QFcallsPinside(%{{[0-9]+}}) fastmath<contract> :
subroutine calls
  real, save :: a(100), b(100)
  do i = 2, 100
    a(i) = apart(i) + inside(i)
  end do
contains
  real function apart(k)
    apart = b(k)
  end function
  real function inside(k)
    inside = a(k - 1)
  end function
end subroutine
