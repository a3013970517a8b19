// RUN: xdsl-opt %s -p omp-lower-cancellation | filecheck %s

omp.private {type = private} @own : i32

llvm.func @cancelled(%x: !llvm.ptr, %n: i32) {
  omp.parallel {
    // A task that is discarded still starts, so that it destroys its copies.
    // CHECK:     omp.task private(
    // CHECK:       llvm.call @__kmpc_cancellationpoint(
    // CHECK:       llvm.store
    omp.task private(@own %x -> %copy : !llvm.ptr) {
      llvm.store %n, %copy : i32, !llvm.ptr
      omp.terminator
    }
    // libomp resets a dynamic loop only once all threads have been through it.
    // CHECK:     {xomp.enter_if_discarded}
    // CHECK:     llvm.call @kmp_get_cancellation_status(
    // CHECK:     omp.wsloop nowait schedule(dynamic)
    omp.wsloop nowait schedule(dynamic) {
      omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
        omp.yield
      }
    }
    omp.cancel cancellation_construct_type(parallel)
    omp.terminator
  }
  llvm.return
}
