// RUN: xdsl-opt %s -p omp-to-libomp | filecheck %s

llvm.func @work(!llvm.ptr)
llvm.mlir.global internal @counter(0 : i32) : i32

// CHECK-LABEL: @orphaned(
llvm.func @orphaned(%chosen: i32) {
  %global = llvm.mlir.addressof @counter : !llvm.ptr
  // CHECK: %[[OWN:\w+]] = llvm.call @__kmpc_threadprivate_cached(
  %own = omp.threadprivate %global : !llvm.ptr -> !llvm.ptr
  // CHECK: llvm.call @__kmpc_single(
  // CHECK: llvm.call @work(%{{\w+}})
  // CHECK: llvm.call @__kmpc_end_single(
  omp.single nowait {
    llvm.call @work(%own) : (!llvm.ptr) -> ()
    omp.terminator
  }
  // CHECK-NOT: omp.masked
  // CHECK: %chosen
  omp.masked filter(%chosen : i32) {
    llvm.call @work(%own) : (!llvm.ptr) -> ()
    omp.terminator
  }
  // CHECK: llvm.call @__kmpc_barrier(
  omp.barrier
  // CHECK: llvm.call @__kmpc_taskgroup(
  // CHECK: llvm.call @__kmpc_omp_taskyield(
  // CHECK: llvm.call @__kmpc_end_taskgroup(
  omp.taskgroup {
    omp.taskyield
    omp.terminator
  }
  llvm.return
}
