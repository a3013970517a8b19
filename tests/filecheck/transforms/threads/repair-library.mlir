// RUN: xdsl-opt %s -p omp-repair-library | filecheck %s

// CHECK:      llvm.func internal @omp_init_allocator_(
// CHECK-NEXT:   llvm.load {{.*}} -> i64
// CHECK:        %[[SPACE:\w+]] = llvm.select
// CHECK-NEXT:   %[[COUNT:\w+]] = llvm.load {{.*}} -> i32
// CHECK-NEXT:   llvm.call @omp_init_allocator(%[[SPACE]], %[[COUNT]],
llvm.func @omp_init_allocator_(!llvm.ptr, !llvm.ptr, !llvm.ptr) -> i64
