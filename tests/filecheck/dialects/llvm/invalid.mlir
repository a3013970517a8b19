// RUN: xdsl-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: ordering must be at least 'monotonic'
llvm.func @f(%p: !llvm.ptr, %i: i32) {
  %0 = llvm.atomicrmw add %p, %i unordered : !llvm.ptr, i32
  llvm.return
}

// -----

// CHECK: case values must be distinct
llvm.func @f(%i: i32) {
  llvm.switch %i : i32, ^a [1: ^a, 1: ^a]
^a:
  llvm.return
}

// -----

// CHECK: must match its successor's arguments
llvm.func @f() {
  llvm.br ^a
^a(%i: i32):
  llvm.return
}
