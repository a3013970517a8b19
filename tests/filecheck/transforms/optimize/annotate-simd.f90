! RUN: xdsl-opt %s -p omp-annotate-simd | filecheck %s
! RUN: xdsl-opt %s -p 'omp-lower{device=host}' -t llvm-ir | filecheck %s --check-prefix=LLVM

! CHECK-LABEL: func.func @_QPscatter
subroutine scatter(a, at)
  real :: a(100), own(2)
  integer :: at(100)
  !$omp simd private(own)
  do i = 1, 100
    ! CHECK: fir.store %{{[0-9]+}} to %{{[0-9]+}} : !fir.ref<f32>
    own(1) = i
    ! CHECK: fir.store %{{.*}} {accessGroups = {{\[}}[[GROUP:#llvm.access_group<.*>]]{{\]}}} : !fir.ref<f32>
    a(at(i)) = own(1)
  end do
  ! CHECK: {llvm.loop_annotation = #llvm.loop_annotation<parallelAccesses = [[GROUP]]>}
  ! LLVM: br i1 %{{.*}}, !llvm.loop
  ! LLVM: !"llvm.loop.parallel_accesses"
end subroutine

! CHECK-LABEL: func.func @_QPbounded
! CHECK-NOT:   access_group
subroutine bounded(a, k)
  real :: a(100)
  !$omp simd safelen(4)
  do i = 5, 100
    a(i) = a(i - k)
  end do
end subroutine

! CHECK-LABEL: func.func @_QPforward
! CHECK-NOT:   access_group
subroutine forward(a, b)
  real :: a(0:100), b(100)
  !$omp simd
  do i = 1, 100
    a(i) = i
    b(i) = a(i - 1)
  end do
end subroutine

! Each read of `a` is of the iteration's own row, or goes into the value that is stored.
! CHECK-LABEL: func.func @_QPindependent
! CHECK:       parallelAccesses
subroutine independent(a, b, at, k)
  real :: a(100, 2), b(200)
  integer :: at(100)
  !$omp simd private(t)
  do i = 1, 100
    a(i, 1) = 1
    a(i, 2) = a(i, k)
    t = b(i + k)
    b(at(i)) = b(at(i)) + t
  end do
end subroutine
