// RUN: xdsl-opt %s -p omp-outline-kernels,omp-register-device | filecheck %s

llvm.mlir.global internal @count(0 : i32) {omp.declare_target = #omp.declaretarget<device_type = (any), capture_clause = (enter)>} : i32

llvm.func @main() {
  omp.target {
    omp.terminator
  }
  llvm.return
}

// CHECK: module @device
// CHECK-NEXT: llvm.mlir.global external protected @count
// CHECK: llvm.call @__tgt_register_lib
// CHECK: llvm.call @atexit
// One entry for the kernel, and one for the variable.
// CHECK: omp_offloading.entries{{.*}} : !llvm.array<2 x
// CHECK: llvm.mlir.addressof @__omp_offloading_main_l6.region_id
// CHECK: llvm.mlir.addressof @count
// CHECK: section = ".init_array.101"
