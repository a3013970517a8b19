! RUN: xdsl-opt %s -p omp-skip-nans,omp-reassociate-reductions | filecheck %s

subroutine reduce(x, total, high, low, own)
  real :: x(100), total, high, low, own
  ! CHECK-LABEL: omp.loop_nest
  !$omp parallel do private(own) reduction(+: total) reduction(max: high) reduction(min: low)
  do i = 1, 100
    ! CHECK: arith.addf %{{.*}} fastmath<contract>
    own = own + x(i)
    ! CHECK: arith.mulf %{{.*}} fastmath<contract>
    ! CHECK: arith.addf %{{.*}} fastmath<reassoc,contract>
    ! CHECK: arith.subf %{{.*}} fastmath<reassoc,contract>
    total = total + x(i) * own - 1
    ! CHECK: [[NUMBER:%.*]] = arith.select
    ! CHECK-NEXT: arith.maxnumf %{{.*}}, [[NUMBER]] fastmath<nnan,nsz>
    high = max(high, x(i))
    ! CHECK-NOT: fir.if
    ! CHECK: arith.minnumf
    if (x(i) < low) low = x(i)
    ! A product is not this reduction's operator.
    ! CHECK: arith.mulf %{{.*}} fastmath<contract>
    total = total * x(i)
  end do
end subroutine
