! RUN: xdsl-opt %s -p omp-skip-nans | filecheck %s

subroutine extremes(x, high, low, own)
  real :: x(100), high, low, own
  ! CHECK-LABEL: omp.loop_nest
  !$omp parallel do private(own) reduction(max: high)
  do i = 1, 100
    ! CHECK: arith.select
    own = max(x(i), 0.0)
    ! CHECK-COUNT-2: arith.maxnumf
    high = max(high, x(i), own)
    ! CHECK: omp.atomic.update
    ! CHECK: arith.minnumf
    !$omp atomic
    low = min(low, x(i))
  end do
end subroutine
