! RUN: xdsl-opt %s --print-debuginfo | filecheck %s
! RUN: cp %s %t.F90 && xdsl-opt %t.F90 --print-debuginfo | filecheck %s

!$omp barrier
! CHECK: omp.barrier loc("{{.*}}90":4:{{[0-9]+}})
end
