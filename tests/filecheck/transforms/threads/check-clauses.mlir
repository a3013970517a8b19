// RUN: xdsl-opt %s --split-input-file --verify-diagnostics -p omp-check-clauses | filecheck %s

llvm.func @ordered_simd(%n: i32) {
  omp.simd {
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
      // CHECK: check-clauses.mlir:7:7: error: the 'simd' clause of omp.ordered.region is not supported
      omp.ordered.region par_level_simd {
        omp.terminator
      }
      omp.yield
    }
  }
  llvm.return
}

// -----

llvm.func @allocate(%x: !llvm.ptr) {
  // CHECK: error: the allocate directive is not supported
  omp.allocate_dir(%x : !llvm.ptr) align(64)
  llvm.return
}
