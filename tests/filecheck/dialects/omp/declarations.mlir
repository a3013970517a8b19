// RUN: XDSL_ROUNDTRIP
// MLIR reads what xomp prints, as the same module.
// RUN: mlir-opt-22 %s -o %t
// RUN: xdsl-opt %s | mlir-opt-22 | diff - %t

// CHECK: omp.private {type = private} @plain : i32
omp.private {type = private} @plain : i32
// CHECK: omp.private {type = firstprivate} @copied : i32 init {
omp.private {type = firstprivate} @copied : i32 init {
^bb0(%original: !llvm.ptr, %copy: !llvm.ptr):
  omp.yield(%copy : !llvm.ptr)
// CHECK: } copy {
} copy {
^bb0(%from: !llvm.ptr, %to: !llvm.ptr):
  omp.yield(%to : !llvm.ptr)
// CHECK: } dealloc {
} dealloc {
^bb0(%dead: !llvm.ptr):
  omp.yield
}
// CHECK: omp.declare_reduction @sum : !llvm.ptr attributes {byref_element_type = i32} alloc {
omp.declare_reduction @sum : !llvm.ptr attributes {byref_element_type = i32} alloc {
^bb0(%mold: !llvm.ptr):
  omp.yield(%mold : !llvm.ptr)
// CHECK: } init {
} init {
^bb0(%like: !llvm.ptr, %new: !llvm.ptr):
  omp.yield(%new : !llvm.ptr)
// CHECK: } combiner {
} combiner {
^bb0(%left: !llvm.ptr, %right: !llvm.ptr):
  omp.yield(%left : !llvm.ptr)
// CHECK: } atomic {
} atomic {
^bb0(%into: !llvm.ptr, %other: !llvm.ptr):
  omp.yield
// CHECK: } cleanup {
} cleanup {
^bb0(%old: !llvm.ptr):
  omp.yield
// CHECK: } data_ptr_ptr {
} data_ptr_ptr {
^bb0(%box: !llvm.ptr):
  omp.yield(%box : !llvm.ptr)
}
// CHECK: omp.declare_mapper @pair : !llvm.struct<(i32, i32)> {
omp.declare_mapper @pair : !llvm.struct<(i32, i32)> {
^bb0(%self: !llvm.ptr):
  // CHECK: %whole = omp.map.info var_ptr(%self : !llvm.ptr, !llvm.struct<(i32, i32)>) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  %whole = omp.map.info var_ptr(%self : !llvm.ptr, !llvm.struct<(i32, i32)>) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  // CHECK: omp.declare_mapper.info map_entries(%whole : !llvm.ptr)
  omp.declare_mapper.info map_entries(%whole : !llvm.ptr)
}
// CHECK: omp.critical.declare @lock hint(contended, speculative)
omp.critical.declare @lock hint(contended, speculative)
