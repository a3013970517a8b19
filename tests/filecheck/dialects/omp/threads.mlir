// RUN: XDSL_ROUNDTRIP
// MLIR reads what xomp prints, as the same module.
// RUN: mlir-opt-22 %s -o %t
// RUN: xdsl-opt %s | mlir-opt-22 | diff - %t

omp.private {type = private} @plain : i32
omp.private {type = firstprivate} @copied : i32 copy {
^bb0(%from: !llvm.ptr, %to: !llvm.ptr):
  omp.yield(%to : !llvm.ptr)
}
omp.declare_reduction @sum : !llvm.ptr init {
^bb0(%mold: !llvm.ptr):
  omp.yield(%mold : !llvm.ptr)
} combiner {
^bb0(%left: !llvm.ptr, %right: !llvm.ptr):
  omp.yield(%left : !llvm.ptr)
}
omp.critical.declare @lock hint(contended, speculative)
func.func private @assign(!llvm.ptr, !llvm.ptr)

func.func @threads(%p: !llvm.ptr, %q: !llvm.ptr, %n: i32, %l: i64, %c: i1) {
  // CHECK: omp.teams if(%c) num_teams(%n : i32 to %n : i32) thread_limit(%n : i32) {
  omp.teams if(%c) num_teams(%n : i32 to %n : i32) thread_limit(%n : i32) {
    // CHECK: omp.workdistribute {
    omp.workdistribute {
      omp.terminator
    }
    omp.terminator
  }
  // CHECK: omp.parallel allocate(%l : i64 -> %p : !llvm.ptr) if(%c) num_threads(%n : i32) proc_bind(spread) private(@plain %p -> %a, @copied %q -> %b : !llvm.ptr, !llvm.ptr) private_barrier reduction(mod: task, byref @sum %p -> %r, @sum %q -> %s : !llvm.ptr, !llvm.ptr) {
  omp.parallel allocate(%l : i64 -> %p : !llvm.ptr) if(%c) num_threads(%n : i32) proc_bind(spread) private(@plain %p -> %a, @copied %q -> %b : !llvm.ptr, !llvm.ptr) private_barrier reduction(mod: task, byref @sum %p -> %r, @sum %q -> %s : !llvm.ptr, !llvm.ptr) {
    // CHECK: omp.cancel cancellation_construct_type(parallel) if(%c)
    omp.cancel cancellation_construct_type(parallel) if(%c)
    // CHECK: omp.cancellation_point cancellation_construct_type(parallel)
    omp.cancellation_point cancellation_construct_type(parallel)
    // CHECK: omp.barrier
    omp.barrier
    // CHECK: omp.flush
    omp.flush
    // CHECK: omp.flush(%p, %q : !llvm.ptr, !llvm.ptr)
    omp.flush(%p, %q : !llvm.ptr, !llvm.ptr)
    omp.terminator
  }
  // CHECK: omp.sections nowait reduction(@sum %p -> %total : !llvm.ptr) {
  omp.sections nowait reduction(@sum %p -> %total : !llvm.ptr) {
    // CHECK: omp.section {
    omp.section {
    ^bb0(%part: !llvm.ptr):
      omp.terminator
    }
    omp.terminator
  }
  // CHECK: omp.single copyprivate(%p -> @assign : !llvm.ptr, %q -> @assign : !llvm.ptr) {
  omp.single copyprivate(%p -> @assign : !llvm.ptr, %q -> @assign : !llvm.ptr) {
    omp.terminator
  }
  // CHECK: omp.masked filter(%n : i32) {
  omp.masked filter(%n : i32) {
    omp.terminator
  }
  // CHECK: omp.master {
  omp.master {
    omp.terminator
  }
  // CHECK: omp.critical(@lock) {
  omp.critical(@lock) {
    omp.terminator
  }
  // CHECK: omp.taskgroup task_reduction(byref @sum %p -> %group : !llvm.ptr) {
  omp.taskgroup task_reduction(byref @sum %p -> %group : !llvm.ptr) {
    // CHECK: omp.task depend(taskdependin -> %p : !llvm.ptr, taskdependout -> %q : !llvm.ptr) final(%c) mergeable priority(%n : i32) untied detach(%q : !llvm.ptr) in_reduction(@sum %group -> %mine : !llvm.ptr) {
    omp.task depend(taskdependin -> %p : !llvm.ptr, taskdependout -> %q : !llvm.ptr) final(%c) mergeable priority(%n : i32) untied detach(%q : !llvm.ptr) in_reduction(@sum %group -> %mine : !llvm.ptr) {
      // CHECK: omp.taskyield
      omp.taskyield
      omp.terminator
    }
    // CHECK: omp.taskwait depend(taskdependinout -> %p : !llvm.ptr) nowait
    omp.taskwait depend(taskdependinout -> %p : !llvm.ptr) nowait
    omp.terminator
  }
  // CHECK: omp.atomic.write %p = %n hint(uncontended) memory_order(release) : !llvm.ptr, i32
  omp.atomic.write %p = %n hint(uncontended) memory_order(release) : !llvm.ptr, i32
  // CHECK: omp.atomic.capture memory_order(seq_cst) {
  omp.atomic.capture memory_order(seq_cst) {
    // CHECK: omp.atomic.update %p : !llvm.ptr {
    omp.atomic.update %p : !llvm.ptr {
    ^bb0(%old: i32):
      omp.yield(%n : i32)
    // CHECK: } {atomic_control = #omp.atomic_control<remote_memory = true>}
    } {atomic_control = #omp.atomic_control<remote_memory = true>}
    // CHECK: omp.atomic.read %q = %p : !llvm.ptr, !llvm.ptr, i32
    omp.atomic.read %q = %p : !llvm.ptr, !llvm.ptr, i32
  }
  // CHECK: %own = omp.threadprivate %p : !llvm.ptr -> !llvm.ptr
  %own = omp.threadprivate %p : !llvm.ptr -> !llvm.ptr
  // CHECK: omp.allocate_dir(%p : !llvm.ptr) align(8) allocator(%l)
  omp.allocate_dir(%p : !llvm.ptr) align(8) allocator(%l)
  func.return
}
