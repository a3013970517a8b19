// RUN: xdsl-opt %s -p gpu-share-locals | xdsl-opt | filecheck %s

builtin.module {
  builtin.module @device attributes {xomp.device = "cuda"} {
    llvm.func @kernel(%hidden: !llvm.ptr, %mapped: !llvm.ptr) attributes {xomp.kernel = "generic", xomp.sequential} {
      %one = llvm.mlir.constant(1 : i64) : i64
      // CHECK: %own = llvm.alloca
      %own = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
      // CHECK: llvm.mlir.addressof @kernel.local : !llvm.ptr<3>
      %counter = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
      %old = llvm.atomicrmw add %counter, %one monotonic : !llvm.ptr, i64
      // CHECK: llvm.call @malloc(
      %large = llvm.alloca %one x !llvm.array<9000 x i64> : (i64) -> !llvm.ptr
      llvm.store %large, %mapped : !llvm.ptr, !llvm.ptr
      // CHECK: llvm.call @free(
      // CHECK-NEXT: llvm.return
      llvm.return
    }
    // CHECK: llvm.mlir.global internal @kernel.local() {addr_space = 3
  }
}
