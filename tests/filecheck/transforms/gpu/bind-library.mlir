// RUN: xdsl-opt %s -p gpu-bind-library | xdsl-opt | filecheck %s

builtin.module {
  builtin.module @device attributes {xomp.device = "cuda"} {
    // CHECK-NOT: @unused
    llvm.func internal @unused() {
      llvm.return
    }
    // CHECK: @kernel({{.*}}nvvm.maxntid
    llvm.func @kernel(%hidden: !llvm.ptr, %x: f32) attributes {xomp.kernel = "bare"} {
      // CHECK-NEXT: llvm.call @__nv_sinf(%x)
      %0 = llvm.call_intrinsic "llvm.sin"(%x) : (f32) -> f32
      // CHECK-NEXT: "llvm.sqrt"
      %1 = llvm.call_intrinsic "llvm.sqrt"(%0) : (f32) -> f32
      // CHECK-NEXT: llvm.call @__nv_fmodf(
      %2 = llvm.frem %0, %1 : f32
      llvm.return
    }
  }
}
