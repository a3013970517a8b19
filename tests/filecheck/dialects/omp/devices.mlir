// RUN: XDSL_ROUNDTRIP
// MLIR reads what xomp prints, as the same module.
// RUN: mlir-opt-22 %s -o %t
// RUN: xdsl-opt %s | mlir-opt-22 | diff - %t

omp.private {type = private} @plain : i32
omp.private {type = firstprivate} @copied : i32 copy {
^bb0(%from: !llvm.ptr, %to: !llvm.ptr):
  omp.yield(%to : !llvm.ptr)
}
omp.declare_mapper @pair : !llvm.struct<(i32, i32)> {
^bb0(%self: !llvm.ptr):
  %whole = omp.map.info var_ptr(%self : !llvm.ptr, !llvm.struct<(i32, i32)>) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  omp.declare_mapper.info map_entries(%whole : !llvm.ptr)
}

func.func @devices(%p: !llvm.ptr, %m: memref<8xf32>, %n: i32, %x: index, %c: i1) {
  // CHECK: %section = omp.map.bounds lower_bound(%x : index) upper_bound(%x : index) extent(%x : index) stride(%x : index) start_idx(%n : i32) {stride_in_bytes = true}
  %section = omp.map.bounds lower_bound(%x : index) upper_bound(%x : index) extent(%x : index) stride(%x : index) start_idx(%n : i32) {stride_in_bytes = true}
  // CHECK: %array = omp.map.info var_ptr(%m : memref<8xf32>, f32) map_clauses(always, close, present, to) capture(ByRef) bounds(%section) -> memref<8xf32> {name = "a"}
  %array = omp.map.info var_ptr(%m : memref<8xf32>, f32) map_clauses(always, close, present, to) capture(ByRef) bounds(%section) -> memref<8xf32> {name = "a"}
  // CHECK: %member = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(from) capture(ByRef) var_ptr_ptr(%p : !llvm.ptr) mapper(@pair) -> !llvm.ptr
  %member = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(from) capture(ByRef) var_ptr_ptr(%p : !llvm.ptr) mapper(@pair) -> !llvm.ptr
  // CHECK: %record = omp.map.info var_ptr(%p : !llvm.ptr, !llvm.struct<(i32, {{.*}})>) map_clauses(storage) capture(ByRef) members(%member : [1, 0] : !llvm.ptr) -> !llvm.ptr {partial_map = true}
  %record = omp.map.info var_ptr(%p : !llvm.ptr, !llvm.struct<(i32, struct<(ptr)>)>) map_clauses(storage) capture(ByRef) members(%member : [1, 0] : !llvm.ptr) -> !llvm.ptr {partial_map = true}
  // CHECK: omp.target_enter_data device(%n : i32) if(%c) map_entries(%array : memref<8xf32>) nowait
  omp.target_enter_data device(%n : i32) if(%c) map_entries(%array : memref<8xf32>) nowait
  // CHECK: omp.target_update map_entries(%member : !llvm.ptr)
  omp.target_update map_entries(%member : !llvm.ptr)
  // CHECK: omp.target_data map_entries(%array : memref<8xf32>) use_device_addr(%record -> %address : !llvm.ptr) use_device_ptr(%member -> %pointer : !llvm.ptr) {
  omp.target_data map_entries(%array : memref<8xf32>) use_device_addr(%record -> %address : !llvm.ptr) use_device_ptr(%member -> %pointer : !llvm.ptr) {
    omp.terminator
  }
  // CHECK: omp.target is_device_ptr(%p : !llvm.ptr) thread_limit(%n : i32) has_device_addr(%member -> %there : !llvm.ptr) map_entries(%array -> %a, %record -> %r : memref<8xf32>, !llvm.ptr) private(@plain %p -> %b, @copied %p -> %d [map_idx=1] : !llvm.ptr, !llvm.ptr) {
  omp.target is_device_ptr(%p : !llvm.ptr) thread_limit(%n : i32) has_device_addr(%member -> %there : !llvm.ptr) map_entries(%array -> %a, %record -> %r : memref<8xf32>, !llvm.ptr) private(@plain %p -> %b, @copied %p -> %d [map_idx=1] : !llvm.ptr, !llvm.ptr) {
    omp.terminator
  }
  // CHECK: omp.target ompx_bare host_eval(%n -> %teams : i32) {
  omp.target ompx_bare host_eval(%n -> %teams : i32) {
    // CHECK: omp.teams num_teams( to %teams : i32) {
    omp.teams num_teams( to %teams : i32) {
      omp.terminator
    }
    omp.terminator
  }
  // CHECK: omp.target_exit_data map_entries(%member : !llvm.ptr)
  omp.target_exit_data map_entries(%member : !llvm.ptr)
  // CHECK: %heap = omp.target_allocmem %n : i32, i64, %x {uniq_name = "scratch"}
  %heap = omp.target_allocmem %n : i32, i64, %x {uniq_name = "scratch"}
  // CHECK: omp.target_freemem %n, %heap : i32, i64
  omp.target_freemem %n, %heap : i32, i64
  func.return
}
