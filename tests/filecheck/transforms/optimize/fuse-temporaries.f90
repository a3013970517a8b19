! RUN: xdsl-opt %s -f 'f90{level=2}' -p fir-fuse-temporaries | filecheck %s

! CHECK-LABEL: func.func @_QPfused
subroutine fused(a)
  real :: a(:, :), work(8)
  !$omp parallel private(work)
  ! The right side reads another variable, and the very element that is written.
  ! CHECK-NOT:  fir.allocmem
  ! CHECK:      [[SUM:%.*]] = arith.addf
  ! CHECK-NOT:  fir.do_loop
  ! CHECK:      fir.store [[SUM]]
  ! CHECK-NOT:  fir.freemem
  ! CHECK:      omp.terminator
  work = work + a(:, 1)
  !$omp end parallel
end subroutine

! CHECK-LABEL: func.func @_QPreversed
subroutine reversed(a)
  real :: a(8)
  ! CHECK: fir.allocmem
  a = a(8:1:-1) + 1
end subroutine

! CHECK-LABEL: func.func @_QPpointers
subroutine pointers(p, q)
  real, pointer :: p(:), q(:)
  ! CHECK: fir.allocmem
  p = q + 1
end subroutine
