// RUN: xdsl-opt %s | filecheck %s
// RUN: XDSL_ROUNDTRIP

omp.private {type = private} @plain : i32

func.func @any_order(%p: !llvm.ptr, %n: i32, %c: i1) {
  // CHECK: omp.parallel if(%c) num_threads(%n : i32) private(@plain %p -> %own : !llvm.ptr) {
  omp.parallel private(@plain %p -> %own : !llvm.ptr) num_threads(%n : i32) if(%c) {
    omp.terminator
  }
  // CHECK: map_clauses(always, tofrom) capture(ByRef) -> !llvm.ptr
  %map = omp.map.info var_ptr(%p : !llvm.ptr, i32) capture(ByRef) map_clauses(from, to, always) -> !llvm.ptr
  // Region arguments keep MLIR's order, whatever the order of their clauses.
  // CHECK: omp.target kernel_type(generic) host_eval(%n -> %count : i32) map_entries(%map -> %mapped : !llvm.ptr) {
  omp.target map_entries(%map -> %mapped : !llvm.ptr) host_eval(%n -> %count : i32) kernel_type(generic) {
    // CHECK-NEXT: omp.atomic.write %mapped = %count : !llvm.ptr, i32
    omp.atomic.write %mapped = %count hint(none) : !llvm.ptr, i32
    omp.terminator
  }
  return
}

func.func @other_spellings(%p: !llvm.ptr, %n: i32) {
  // CHECK: map_clauses(ptr_and_obj, storage)
  %map = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(exit_release_or_enter_alloc, ptr_and_obj) capture(ByRef) -> !llvm.ptr
  // CHECK: omp.target_data
  // CHECK-NEXT: omp.terminator
  omp.target_data map_entries(%map : !llvm.ptr) {}
  // A vendor's hint has no keyword.
  // CHECK: "omp.atomic.write"(%p, %n) <{hint = 4132 : i64}>
  omp.atomic.write %p = %n : !llvm.ptr, i32 {hint = 4132 : i64}
  // MLIR would read a lone `simd` back as `none, simd`.
  // CHECK: omp.wsloop schedule(static) {
  // CHECK: } {schedule_simd}
  omp.wsloop schedule(static, simd) {
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
      omp.yield
    }
  }
  return
}

// CHECK: #omp.declaretarget<device_type = (nohost), capture_clause = (link)>
func.func private @keys() attributes {omp.declare_target = #omp.declaretarget<capture_clause = (link), device_type = (nohost)>}
// CHECK: #omp<clause_requires unified_address|dynamic_allocators>
func.func private @bits() attributes {omp.requires = #omp<clause_requires dynamic_allocators|unified_address>}
// CHECK: #omp.flags<debug_kind = 3, no_gpu_lib = true>
func.func private @options() attributes {omp.flags = #omp.flags<debug_kind = 3, no_gpu_lib = true>}

// CHECK-LABEL: @defined_further_down
func.func @defined_further_down() {
  cf.br ^define
^use:
  // CHECK: omp.target host_eval(%late -> %count : i32)
  omp.target host_eval(%late -> %count : i32) {
    omp.terminator
  }
  return
^define:
  %late = arith.constant 1 : i32
  cf.br ^use
}
