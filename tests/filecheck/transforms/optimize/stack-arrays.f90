! RUN: xdsl-opt %s -p fir-stack-arrays | filecheck %s

! CHECK-LABEL: omp.private {{.*}}Eoutliving_private
! CHECK:       fir.allocmem
! CHECK-LABEL: omp.private {{.*}}Elarge_private
! CHECK:       fir.allocmem
! CHECK-LABEL: omp.private {{.*}}Esmall_private
! CHECK:       fir.alloca !fir.array<3xf32>
! CHECK-NOT:   fir.freemem
! CHECK-LABEL: func.func @_QPcopies
subroutine copies
  real :: small(3), large(100000), outliving(3)
  !$omp parallel private(small, large)
  !$omp end parallel
  !$omp task private(outliving)
  !$omp end task
end subroutine

! CHECK-LABEL: func.func @_QPtemporaries
subroutine temporaries(a, n)
  real :: a(n)
  ! CHECK:     fir.alloca !fir.array<3xf32>
  ! CHECK-NOT: fir.freemem
  call take(a(1:3) + 1)
  ! CHECK:     fir.call @_QPtake
  do i = 1, 10
    ! CHECK:      fir.alloca !fir.array<256xf32>
    ! CHECK:      [[LARGE:%.*]] = arith.cmpi sgt
    ! CHECK-NEXT: fir.if [[LARGE]]
    ! CHECK-NEXT:   fir.allocmem
    ! CHECK:      fir.if [[LARGE]]
    ! CHECK:        fir.freemem
    call take(a + 1)
  end do
end subroutine

! CHECK-LABEL: func.func @_QPdeep
! CHECK:       fir.allocmem
recursive subroutine deep(a)
  real :: a(3)
  if (a(1) < 1e6) call deep(a + 1)
end subroutine
