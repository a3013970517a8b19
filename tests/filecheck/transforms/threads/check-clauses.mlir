// RUN: xdsl-opt %s --verify-diagnostics -p omp-check-clauses | filecheck %s

llvm.func @tiled(%n: i32) {
  omp.wsloop {
    // CHECK: check-clauses.mlir:6:5: error: the 'tiles' clause of omp.loop_nest is not supported
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) tiles(4) {
      omp.yield
    }
  }
  llvm.return
}
