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
