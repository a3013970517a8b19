! RUN: xdsl-opt %s -p omp-classify-kernels | filecheck %s
! A combined directive and its split spelling give the same kernel, from Flang's own output.

! CHECK-LABEL: func.func @_QPteams
subroutine teams(a, n, k, total)
  real :: a(100), total(2)
  integer :: n, k, i
  ! CHECK: omp.target kernel_type(spmd) host_eval({{[^:]*}}: i32, i32, i32, i32)
  !$omp target teams distribute parallel do simd num_teams(k) firstprivate(k) reduction(+: total)
  do i = 1, n
    total = total + a(i)*k
  end do

  ! CHECK: omp.target kernel_type(spmd) host_eval({{[^:]*}}: i32, i32, i32, i32)
  !$omp target
  !$omp teams num_teams(k) firstprivate(k) reduction(+: total)
  !$omp distribute parallel do simd reduction(+: total)
  do i = 1, n
    total = total + a(i)*k
  end do
  !$omp end teams
  !$omp end target
end subroutine

! Flang evaluates nothing on the host for these.
! CHECK-LABEL: func.func @_QPone_team
subroutine one_team(a, n, k)
  real :: a(100)
  integer :: n, k, i
  ! CHECK: omp.target kernel_type(spmd) host_eval({{[^:]*}}: i32, i32, i32, i32)
  !$omp target parallel do num_threads(k)
  do i = 1, n + 1
    a(i) = 0
  end do

  ! CHECK: omp.target kernel_type(spmd) host_eval({{[^:]*}}: i32, i32, i32, i32)
  !$omp target
  !$omp parallel num_threads(k)
  !$omp do
  do i = 1, n + 1
    a(i) = 0
  end do
  !$omp end parallel
  !$omp end target
end subroutine

! The launch always copies a descriptor, so the host knows the bounds in it.
! CHECK-LABEL: func.func @_QPdescriptors
subroutine descriptors(a, b)
  real :: a(:)
  real, allocatable :: b(:)
  integer :: i
  ! CHECK: kernel_type = #omp<kernel_type(spmd)>
  ! CHECK-NEXT: ([[FIRST:%\w+]]: i32, [[LAST:%\w+]]: i32, [[STEP:%\w+]]: i32,
  ! CHECK: = ([[FIRST]]) to ([[LAST]]) inclusive step ([[STEP]])
  !$omp target parallel do
  do i = lbound(b, 1), size(a)
    a(i) = b(i)
  end do
end subroutine
