// RUN: xdsl-opt %s -p omp-finish --split-input-file --verify-diagnostics | filecheck %s

// CHECK-NOT: omp.
omp.private {type = private} @served : i32
// CHECK: llvm.func @declared(){{$}}
llvm.func @declared() attributes {omp.declare_target = #omp.declaretarget<device_type = (any), capture_clause = (to)>}

// -----

llvm.func @left() {
  // CHECK: finish.mlir:{{[0-9]+}}:3: error: 'omp.barrier' is not supported
  omp.barrier
  llvm.return
}
