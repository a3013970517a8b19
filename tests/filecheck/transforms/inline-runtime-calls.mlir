// RUN: xdsl-opt %s -p fir-inline-runtime-calls | filecheck %s --check-prefixes=CHECK,CPU
// RUN: xdsl-opt %s -p 'fir-inline-runtime-calls{device=cuda}' | xdsl-opt | filecheck %s --check-prefixes=CHECK,GPU

func.func private @_FortranAAssign(!fir.ref<!fir.box<none>>, !fir.box<none>, !fir.ref<i8>, i32)
func.func private @_FortranACount(!fir.box<none>, !fir.ref<i8>, i32, i32) -> i64

// CHECK-LABEL: @plain(
func.func @plain(%to: !fir.ref<!fir.box<!fir.array<?xf32>>>, %from: !fir.box<!fir.array<?xf32>>, %file: !fir.ref<i8>, %line: i32) {
  %0 = fir.convert %to : (!fir.ref<!fir.box<!fir.array<?xf32>>>) -> !fir.ref<!fir.box<none>>
  %1 = fir.convert %from : (!fir.box<!fir.array<?xf32>>) -> !fir.box<none>
  // CHECK: fir.call @xomp.rt.Assign(
  fir.call @_FortranAAssign(%0, %1, %file, %line) : (!fir.ref<!fir.box<none>>, !fir.box<none>, !fir.ref<i8>, i32) -> ()
  return
}

// An allocatable component needs a deep copy.
// CHECK-LABEL: @deep(
fir.type_info @t nofinal : !fir.type<t{a:!fir.box<!fir.heap<f32>>}>
func.func @deep(%to: !fir.ref<!fir.box<!fir.type<t{a:!fir.box<!fir.heap<f32>>}>>>, %from: !fir.box<!fir.type<t{a:!fir.box<!fir.heap<f32>>}>>, %file: !fir.ref<i8>, %line: i32) {
  %0 = fir.convert %to : (!fir.ref<!fir.box<!fir.type<t{a:!fir.box<!fir.heap<f32>>}>>>) -> !fir.ref<!fir.box<none>>
  %1 = fir.convert %from : (!fir.box<!fir.type<t{a:!fir.box<!fir.heap<f32>>}>>) -> !fir.box<none>
  // CHECK: fir.call @_FortranAAssign(
  fir.call @_FortranAAssign(%0, %1, %file, %line) : (!fir.ref<!fir.box<none>>, !fir.box<none>, !fir.ref<i8>, i32) -> ()
  return
}

// Intrinsics are replaced only in code that a GPU can reach.
// CHECK-LABEL: @counts(
func.func @counts(%file: !fir.ref<i8>, %line: i32, %mask: !fir.box<!fir.array<?x!fir.logical<4>>>) {
  %0 = fir.convert %mask : (!fir.box<!fir.array<?x!fir.logical<4>>>) -> !fir.box<none>
  // CPU: fir.call @_FortranACount(
  // GPU: fir.call @xomp.rt.Count(
  %1 = fir.call @_FortranACount(%0, %file, %line, %line) : (!fir.box<none>, !fir.ref<i8>, i32, i32) -> i64
  return
}
func.func @kernel() {
  omp.target {
    %file = fir.zero_bits !fir.ref<i8>
    %line = arith.constant 0 : i32
    %mask = fir.absent !fir.box<!fir.array<?x!fir.logical<4>>>
    fir.call @counts(%file, %line, %mask) : (!fir.ref<i8>, i32, !fir.box<!fir.array<?x!fir.logical<4>>>) -> ()
    omp.terminator
  }
  return
}

// CHECK-LABEL: llvm.func internal @xomp.rt.Assign(
// CHECK: llvm.memmove
// CHECK: fir.call @_FortranAAssign(
