// RUN: xdsl-opt %s -p omp-defer-targets | filecheck %s

// CHECK-LABEL: @deferred
llvm.func @deferred(%n: !llvm.ptr) {
  %map = omp.map.info var_ptr(%n : !llvm.ptr, i32) map_clauses(to) capture(ByCopy) -> !llvm.ptr
  // The value is read when the task is made.
  // CHECK: [[VALUE:%\w+]] = llvm.load %n
  // CHECK-NEXT: omp.task depend(taskdependin -> %n : !llvm.ptr) {
  // CHECK: llvm.store [[VALUE]], [[COPY:%\w+]]
  // CHECK-NEXT: omp.map.info var_ptr([[COPY]]
  // CHECK-NEXT: omp.target map_entries
  omp.target depend(taskdependin -> %n : !llvm.ptr) nowait map_entries(%map -> %there : !llvm.ptr) {
    omp.terminator
  }
  llvm.return
}

// Without nowait, the task only waits for its dependences.
// CHECK-LABEL: @undeferred
llvm.func @undeferred(%a: !llvm.ptr) {
  %map = omp.map.info var_ptr(%a : !llvm.ptr, i32) map_clauses(to) capture(ByRef) -> !llvm.ptr
  // CHECK: [[NO:%\w+]] = llvm.mlir.constant(false)
  // CHECK-NEXT: omp.task depend(taskdependout -> %a : !llvm.ptr) if([[NO]]) {
  // CHECK-NEXT: omp.map.info
  // CHECK-NEXT: omp.target_update map_entries
  omp.target_update depend(taskdependout -> %a : !llvm.ptr) map_entries(%map : !llvm.ptr)
  llvm.return
}
