! RUN: xdsl-opt %s -p fir-prune,fir-hoist-loads | filecheck %s

module data
  real, allocatable :: a(:)
  real :: factor
end module

! The region captures one copy of the descriptor, and the scalar's value.
! CHECK-LABEL: func.func @_QPcaptured
! CHECK:       fir.load %{{.*}} : !fir.ref<f32>
! CHECK-NEXT:  fir.load %{{.*}} : !fir.ref<!fir.box<
! CHECK-NEXT:  omp.parallel
! CHECK-NOT:   fir.load %{{.*}} : !fir.ref<!fir.box<
subroutine captured
  use data
  !$omp parallel do
  do i = 1, 100
    a(i) = factor * a(i)
  end do
end subroutine

! Another thread writes it, so it is read after the barrier.
! CHECK-LABEL: func.func @_QPchanged
! CHECK:       omp.single
! CHECK:       omp.terminator
! CHECK:       fir.load %{{.*}} : !fir.ref<f32>
! CHECK-NEXT:  omp.wsloop
subroutine changed
  use data
  !$omp parallel
  !$omp single
  factor = 2
  !$omp end single
  !$omp do
  do i = 1, 100
    a(i) = factor
  end do
  !$omp end parallel
end subroutine

! An absent argument cannot be read, and a pointer may change a target.
! CHECK-LABEL: func.func @_QPstays
! CHECK-NOT:   fir.load %{{.*}} : !fir.ref<f{{32|64}}>
! CHECK:       fir.do_loop
subroutine stays(maybe, shared, p)
  real(8), optional :: maybe
  real, target :: shared
  real, pointer :: p(:)
  do i = 1, 100
    p(i) = shared
    if (present(maybe)) p(i) = maybe
  end do
end subroutine

! CHECK-LABEL: func.func @_QPcalls_out
! CHECK-NOT:   fir.load
! CHECK:       fir.do_loop
subroutine calls_out
  use data
  do i = 1, 100
    a(i) = factor
    call unknown()
  end do
end subroutine
