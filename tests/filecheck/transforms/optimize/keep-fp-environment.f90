! RUN: xdsl-opt %s -p omp-lower -t llvm-ir | filecheck %s

! CHECK: define {{.*}}@upwards_({{.*}} strictfp
! CHECK: @llvm.experimental.constrained.fmul({{.*}}"round.dynamic"
subroutine upwards(x)
  use ieee_arithmetic
  call ieee_set_rounding_mode(ieee_up)
  x = x * 3
  call called(x)
end subroutine

! CHECK: define {{.*}}@called_({{.*}} strictfp
! CHECK: @llvm.experimental.constrained.fdiv(
subroutine called(x)
  x = x / 3
end subroutine

! CHECK: define {{.*}}@apart_(
! CHECK-NOT: strictfp
! CHECK: = fdiv
subroutine apart(x)
  use ieee_arithmetic
  if (.not. ieee_is_nan(x)) x = ieee_rint(x, ieee_up) / 3
end subroutine
