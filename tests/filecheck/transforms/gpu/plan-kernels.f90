! RUN: xdsl-opt %s -p 'omp-lower{device=cuda until=gpu-plan-kernels}' | filecheck %s

subroutine plain(a)
  integer :: a(100)
  ! CHECK-DAG: @__omp_offloading_plain__l6({{.*}}xomp.kernel = "spmd", xomp.max_threads = 256
  !$omp target teams distribute parallel do
  do i = 1, 100
    a(i) = i
  end do
end

! All threads update one `n`, so they cannot each have their own.
subroutine contended(n)
  ! CHECK-DAG: @__omp_offloading_contended__l15({{.*}}xomp.kernel = "generic", xomp.max_threads = 129
  !$omp target parallel do
  do i = 1, 100
    !$omp atomic
    n = n + 1
  end do
end
