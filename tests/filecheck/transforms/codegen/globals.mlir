// RUN: xdsl-opt %s -p fir-to-llvm | filecheck %s

// CHECK: llvm.mlir.global external @threes(dense<3> : tensor<1000000000xi32>)
fir.global @threes(dense<3> : tensor<1000000000xi32>) : !fir.array<1000000000xi32>

// CHECK: llvm.mlir.global common @block_() {{.*}}alignment = 8
// CHECK-NEXT: llvm.mlir.zero : !llvm.array<1000000000 x i8>
fir.global common @block_(dense<0> : vector<1000000000xi8>) {alignment = 8 : i64} : !fir.array<1000000000xi8>

// CHECK: llvm.mlir.global linkonce_odr constant @_QMmEXnXpair("pair")
fir.global linkonce_odr @_QMmE.n.pair constant : !fir.char<1,4> {
  %text = fir.string_lit "pair"(4) : !fir.char<1,4>
  fir.has_value %text : !fir.char<1,4>
}

!pair = !fir.type<pair{a:i32,b:i32}>
!pairs = !fir.array<1000000000x!pair>

// A long run of records is written by a loop at start-up.
// CHECK: llvm.mlir.global external @pairs()
// CHECK-NEXT: llvm.mlir.zero
// CHECK: llvm.func internal @pairs.fill
// CHECK: llvm.mlir.constant(1000000000{{( : i64)?}})
// CHECK: llvm.store
// CHECK-NOT: llvm.store
// CHECK: section = ".init_array.101"
fir.global @pairs : !pairs {
  %seven = arith.constant 7 : i32
  %blank = fir.undefined !pair
  %one = fir.insert_value %blank, %seven, ["b", !pair] : (!pair, i32) -> !pair
  %none = fir.undefined !pairs
  %all = fir.insert_on_range %none, %one from (0) to (999999999) : (!pairs, !pair) -> !pairs
  fir.has_value %all : !pairs
}
