// xomp reads the custom syntax to the same ops as MLIR does.
// RUN: xdsl-opt %s | filecheck %s
// RUN: mlir-opt-22 %s --mlir-print-op-generic | xdsl-opt | filecheck %s

// CHECK: initial_value = dense<[1, 2]> : tensor<2xi32>
memref.global "private" constant @pair : memref<2xi32> = dense<[1, 2]>
// CHECK: initial_value = dense<7> : tensor<1000000000xi64>
memref.global "private" @large : memref<1000000000xi64> = dense<7>

func.func @f(%m: memref<4xf32>, %x: f32, %i: index) {
  // CHECK: "memref.cast"({{.*}}) : (memref<4xf32>) -> memref<?xf32>
  %0 = memref.cast %m : memref<4xf32> to memref<?xf32>
  // CHECK: "memref.copy"({{.*}}) : (memref<4xf32>, memref<4xf32>) -> ()
  memref.copy %m, %m : memref<4xf32> to memref<4xf32>
  // CHECK: <{kind = 0 : i64}> : (f32, memref<4xf32>, index) -> f32
  %1 = memref.atomic_rmw addf %x, %m[%i] : (f32, memref<4xf32>) -> f32
  return
}
