// RUN: XDSL_ROUNDTRIP
// MLIR reads what xomp prints, as the same module.
// RUN: mlir-opt-22 %s -o %t
// RUN: xdsl-opt %s | mlir-opt-22 | diff - %t

omp.declare_reduction @sum : !llvm.ptr init {
^bb0(%mold: !llvm.ptr):
  omp.yield(%mold : !llvm.ptr)
} combiner {
^bb0(%left: !llvm.ptr, %right: !llvm.ptr):
  omp.yield(%left : !llvm.ptr)
}

func.func @loops(%p: !llvm.ptr, %n: i32, %l: i64) {
  // CHECK: omp.wsloop linear(%p = %n : !llvm.ptr) nowait ordered(1) schedule(dynamic = %n : i32, monotonic, simd) {
  omp.wsloop linear(%p = %n : !llvm.ptr) nowait ordered(1) schedule(dynamic = %n : i32, monotonic, simd) {
    // CHECK: omp.loop_nest (%i) : i32 = (%n) to (%n) inclusive step (%n) {
    omp.loop_nest (%i) : i32 = (%n) to (%n) inclusive step (%n) {
      // CHECK: omp.ordered depend_type(dependsink) depend_vec(%l : i64) {doacross_num_loops = 1 : i64}
      omp.ordered depend_type(dependsink) depend_vec(%l : i64) {doacross_num_loops = 1 : i64}
      omp.yield
    }
  // CHECK: } {linear_var_types = [i32]}
  } {linear_var_types = [i32]}
  // CHECK: omp.distribute dist_schedule_static dist_schedule_chunk_size(%n : i32) order(reproducible:concurrent) {
  omp.distribute dist_schedule_static dist_schedule_chunk_size(%n : i32) order(reproducible:concurrent) {
    // CHECK: omp.simd aligned(%p : !llvm.ptr -> 32 : i64) nontemporal(%p : !llvm.ptr) safelen(8) simdlen(4) {
    omp.simd aligned(%p : !llvm.ptr -> 32 : i64) nontemporal(%p : !llvm.ptr) safelen(8) simdlen(4) {
      // CHECK: omp.loop_nest (%j, %k) : i64 = (%l, %l) to (%l, %l) step (%l, %l) collapse(2) tiles(4, 8) {
      omp.loop_nest (%j, %k) : i64 = (%l, %l) to (%l, %l) step (%l, %l) collapse(2) tiles(4, 8) {
        omp.yield
      }
    // CHECK: } {omp.composite}
    } {omp.composite}
  // CHECK: } {omp.composite}
  } {omp.composite}
  // CHECK: omp.simd reduction(mod: inscan, @sum %p -> %prefix : !llvm.ptr) {
  omp.simd reduction(mod: inscan, @sum %p -> %prefix : !llvm.ptr) {
    // CHECK: omp.loop_nest (%s) : i32 = (%n) to (%n) step (%n) {
    omp.loop_nest (%s) : i32 = (%n) to (%n) step (%n) {
      // CHECK: omp.scan inclusive(%prefix : !llvm.ptr)
      omp.scan inclusive(%prefix : !llvm.ptr)
      // CHECK: omp.ordered.region par_level_simd {
      omp.ordered.region par_level_simd {
        omp.terminator
      }
      omp.yield
    }
  }
  // CHECK: omp.taskloop grainsize(strict, %n: i32) nogroup {
  omp.taskloop grainsize(strict, %n: i32) nogroup {
    // CHECK: omp.loop_nest (%t) : i32 = (%n) to (%n) step (%n) {
    omp.loop_nest (%t) : i32 = (%n) to (%n) step (%n) {
      omp.yield
    }
  }
  // CHECK: omp.loop bind(thread) order(concurrent) {
  omp.loop bind(thread) order(concurrent) {
    // CHECK: omp.loop_nest (%u) : i32 = (%n) to (%n) step (%n) {
    omp.loop_nest (%u) : i32 = (%n) to (%n) step (%n) {
      omp.yield
    }
  }
  // CHECK: omp.workshare nowait {
  omp.workshare nowait {
    // CHECK: omp.workshare.loop_wrapper {
    omp.workshare.loop_wrapper {
      // CHECK: omp.loop_nest (%w) : i32 = (%n) to (%n) step (%n) {
      omp.loop_nest (%w) : i32 = (%n) to (%n) step (%n) {
        omp.yield
      }
    }
    omp.terminator
  }
  // CHECK: %loop = omp.new_cli
  %loop = omp.new_cli
  // CHECK: %grid = omp.new_cli
  %grid = omp.new_cli
  // CHECK: %tile = omp.new_cli
  %tile = omp.new_cli
  // CHECK: omp.canonical_loop(%loop) %iv : i32 in range(%n) {
  omp.canonical_loop(%loop) %iv : i32 in range(%n) {
    omp.terminator
  }
  // CHECK: omp.tile (%grid, %tile) <- (%loop) sizes(%n : i32)
  omp.tile (%grid, %tile) <- (%loop) sizes(%n : i32)
  // CHECK: omp.unroll_heuristic(%tile)
  omp.unroll_heuristic(%tile)
  func.return
}
