// RUN: xdsl-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: unsupported ordering 'release'
llvm.func @f(%p: !llvm.ptr) {
  %0 = llvm.load %p atomic release : !llvm.ptr -> i32
  llvm.return
}

// -----

// CHECK: the call does not match '@f'
llvm.func @f(%p: !llvm.ptr) {
  llvm.call @f() : () -> ()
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
