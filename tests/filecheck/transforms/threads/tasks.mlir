// RUN: xdsl-opt %s -p omp-to-libomp | filecheck %s

llvm.func @spawn(%x: !llvm.ptr, %value: i32, %deferred: i1) {
  omp.task depend(taskdependout -> %x : !llvm.ptr) if(%deferred) {
    llvm.store %value, %x : i32, !llvm.ptr
    omp.terminator
  }
  omp.taskwait
  llvm.return
}
// The captures follow libomp's head of the task, in the same allocation.
// CHECK-LABEL: @spawn(
// CHECK:      %[[SIZE:\w+]] = llvm.mlir.constant(56)
// CHECK:      %[[TASK:\w+]] = llvm.call @__kmpc_omp_task_alloc({{.*}}, %[[SIZE]],
// CHECK-NEXT: llvm.getelementptr inbounds %[[TASK]][0, 1]
// CHECK:      llvm.cond_br %deferred
// CHECK:      llvm.call @__kmpc_omp_task_with_deps(
// CHECK:      llvm.call @__kmpc_omp_taskwait_deps_51(
// CHECK-NEXT: llvm.call @__kmpc_omp_task_begin_if0(
// CHECK-NEXT: llvm.call @spawn.task({{.*}}, %[[TASK]])
// CHECK-NEXT: llvm.call @__kmpc_omp_task_complete_if0(
// CHECK:      llvm.call @__kmpc_omp_taskwait(
