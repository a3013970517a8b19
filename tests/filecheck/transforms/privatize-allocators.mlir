// RUN: xdsl-opt %s --split-input-file --verify-diagnostics -p omp-privatize | filecheck %s

// CHECK-LABEL: @allocators
llvm.func @allocators(%x: !llvm.ptr, %handle: i64) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %local = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  // CHECK: llvm.call @aligned_alloc(
  omp.allocate_dir(%local : !llvm.ptr) allocator(%handle)
  // A predefined allocator gives ordinary memory.
  // CHECK: omp.taskgroup {
  omp.taskgroup allocate(%one : i64 -> %x : !llvm.ptr) {
    omp.terminator
  }
  llvm.return
}

// -----

omp.private {type = private} @own : i32

llvm.func @too_early(%x: !llvm.ptr, %n: i32) {
  // CHECK: run omp-expand-constructs first
  omp.taskloop private(@own %x -> %copy : !llvm.ptr) {
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
      omp.yield
    }
  }
  llvm.return
}
