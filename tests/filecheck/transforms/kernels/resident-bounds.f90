! RUN: xdsl-opt %s -p omp-read-resident-bounds | filecheck %s

subroutine resident(a, n)
  integer :: a(100), n, i
  !$omp target enter data map(to: n)
  ! CHECK: omp.target {{.*}}map_entries(%{{\w+}} -> [[N:%\w+]],
  ! CHECK-NEXT: [[BOUND:%\w+]] = fir.load [[N]]
  ! CHECK: omp.loop_nest {{.*}} to ([[BOUND]])
  !$omp target teams distribute map(alloc: n)
  do i = 1, n
    a(i) = i
  end do
end subroutine
