// RUN: xdsl-opt %s -p gpu-bind-library | xdsl-opt | filecheck %s

builtin.module {
  builtin.module @device attributes {xomp.device = "cuda"} {
    // CHECK-NOT: @unused
    llvm.func internal @unused() {
      llvm.return
    }
    llvm.mlir.global internal @_QMmEXdtXt(0 : i32) : i32
    // CHECK-NOT:  @_QMmEXdtXt
    // CHECK:      @descriptor()
    // CHECK-NEXT:   llvm.mlir.zero
    llvm.mlir.global external @descriptor() : !llvm.ptr {
      %type = llvm.mlir.addressof @_QMmEXdtXt : !llvm.ptr
      llvm.return %type : !llvm.ptr
    }
    llvm.func @erff(f32) -> f32
    // CHECK: @kernel({{.*}}nvvm.maxntid
    llvm.func @kernel(%hidden: !llvm.ptr, %x: f32) attributes {xomp.kernel = "bare"} {
      // CHECK-NEXT: llvm.call @__nv_sinf(%x)
      %0 = llvm.call_intrinsic "llvm.sin"(%x) : (f32) -> f32
      // CHECK-NEXT: "llvm.sqrt"
      %1 = llvm.call_intrinsic "llvm.sqrt"(%0) : (f32) -> f32
      // CHECK-NEXT: llvm.call @__nv_fmodf(
      %2 = llvm.frem %0, %1 : f32
      // CHECK-NEXT: llvm.call @__nv_erff(%x)
      %3 = llvm.call @erff(%x) : (f32) -> f32
      // CHECK-NEXT: llvm.fence seq_cst
      // CHECK-NEXT: llvm.atomicrmw
      // CHECK-NEXT: llvm.fence seq_cst
      %4 = llvm.atomicrmw fadd %hidden, %x acq_rel : !llvm.ptr, f32
      llvm.return
    }
  }
}
