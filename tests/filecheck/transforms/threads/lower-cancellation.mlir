// RUN: xdsl-opt %s -p omp-lower-cancellation | filecheck %s

// CHECK-LABEL: @parallel
llvm.func @parallel() {
  omp.parallel {
    // CHECK: llvm.call @__kmpc_cancel(
    // CHECK: llvm.cond_br %{{.*}}, ^[[MEET:\w+]], ^
    omp.cancel cancellation_construct_type(parallel)
    // CHECK: omp.barrier
    // CHECK: llvm.call @kmp_get_cancellation_status(
    // CHECK: llvm.cond_br %{{.*}}, ^[[MEET]], ^
    omp.barrier
    // CHECK:      llvm.br ^[[MEET]]
    // CHECK-NEXT: ^[[MEET]]:
    // CHECK:        llvm.atomicrmw add
    // CHECK:        llvm.call @__kmpc_barrier_master(
    // CHECK:        llvm.call @__kmpc_cancel_barrier(
    omp.terminator
  }
  llvm.return
}

// CHECK-LABEL: @loop
llvm.func @loop(%n: i32) {
  // A cancelled region may call this, and then all of its threads skip the loop.
  // CHECK: llvm.call @kmp_get_cancellation_status(
  // CHECK: omp.wsloop nowait
  omp.wsloop {
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
      // CHECK:      %[[IS_OVER:\w+]] = llvm.load %[[FLAG:\w+]]
      // CHECK-NEXT: llvm.cond_br %[[IS_OVER]], ^[[SKIP:\w+]], ^
      // CHECK:      llvm.call @__kmpc_cancellationpoint(
      // CHECK:      llvm.cond_br %{{.*}}, ^[[SKIP]], ^
      omp.cancellation_point cancellation_construct_type(loop)
      omp.cancel cancellation_construct_type(loop)
      // CHECK:      ^[[SKIP]]:
      // CHECK:        llvm.store %{{.*}}, %[[FLAG]]
      omp.yield
    }
  }
  // CHECK: llvm.call @__kmpc_cancel_barrier(
  llvm.return
}

// CHECK-LABEL: @never_cancelled
// CHECK-NOT: llvm.call
// CHECK: llvm.return
llvm.func @never_cancelled(%n: i32) {
  omp.wsloop nowait {
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
      omp.cancellation_point cancellation_construct_type(loop)
      omp.yield
    }
  }
  llvm.return
}
