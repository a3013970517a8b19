// RUN: xdsl-opt %s --split-input-file --verify-diagnostics --parsing-diagnostics 2>&1 | filecheck %s

func.func @no_box(%x: !fir.ref<i32>) {
  // CHECK: box_ref operand must have !fir.ref<!fir.box<T>> or !fir.ref<!fir.boxchar<k>> type
  %0 = fir.box_offset %x base_addr : (!fir.ref<i32>) -> !fir.llvm_ptr<!fir.ref<i32>>
  return
}

// -----

func.func @no_reference(%x: !fir.box<i32>) {
  // CHECK: expected a reference, but got !fir.box<i32>
  %0 = fir.box_offset %x base_addr : (!fir.box<i32>) -> !fir.llvm_ptr<!fir.ref<i32>>
  return
}

// -----

func.func @no_addendum(%x: !fir.ref<!fir.box<!fir.array<?xi32>>>) {
  // CHECK: can only address derived_type field of derived type or unlimited polymorphic fir.box
  %0 = fir.box_offset %x derived_type : (!fir.ref<!fir.box<!fir.array<?xi32>>>) -> !fir.llvm_ptr<!fir.tdesc<i32>>
  return
}

// -----

func.func @no_such_field(%x: !fir.ref<!fir.box<i32>>) {
  // CHECK: expected base_addr or derived_type
  %0 = fir.box_offset %x rank : (!fir.ref<!fir.box<i32>>) -> !fir.llvm_ptr<i8>
  return
}
