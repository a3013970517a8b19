// RUN: xdsl-opt %s -p omp-lower-cancellation | filecheck %s

// CHECK-LABEL: @parallel
llvm.func @parallel() {
  omp.parallel {
    // CHECK: llvm.call @__kmpc_cancel(
    // CHECK: llvm.cond_br %{{.*}}, ^[[MEET:\w+]], ^
    omp.cancel cancellation_construct_type(parallel)
    // CHECK: llvm.call @__kmpc_cancel_barrier(
    // CHECK: llvm.cond_br %{{.*}}, ^[[LEAVE:\w+]], ^
    omp.barrier
    // CHECK:      llvm.br ^[[MEET]]
    // CHECK-NEXT: ^[[MEET]]:
    // CHECK:        llvm.call @__kmpc_cancel_barrier(
    // CHECK:      ^[[LEAVE]]:
    // CHECK-NEXT:   omp.terminator
    omp.terminator
  }
  llvm.return
}

// CHECK-LABEL: @loop
llvm.func @loop(%n: i32) {
  omp.wsloop {
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
      // CHECK:      %[[IS_OVER:\w+]] = llvm.load %[[FLAG:\w+]]
      // CHECK-NEXT: llvm.cond_br %[[IS_OVER]], ^[[SKIP:\w+]], ^
      // CHECK:      llvm.call @__kmpc_cancellationpoint(
      // CHECK:      llvm.cond_br %{{.*}}, ^[[SKIP]], ^
      omp.cancellation_point cancellation_construct_type(loop)
      // CHECK:      ^[[SKIP]]:
      // CHECK:        llvm.store %{{.*}}, %[[FLAG]]
      omp.yield
    }
  }
  llvm.return
}
