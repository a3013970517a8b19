// RUN: xdsl-opt -p omp-outline-kernels %s | filecheck %s

llvm.func @callee() {
  llvm.return
}

llvm.func @launcher(%slot: !llvm.ptr) {
  %own = llvm.mlir.addressof @callee : !llvm.ptr
  llvm.store %own, %slot : !llvm.ptr, !llvm.ptr
  %map = omp.map.info var_ptr(%slot : !llvm.ptr, !llvm.ptr) map_clauses(to) capture(ByRef) -> !llvm.ptr
  omp.target map_entries(%map -> %there : !llvm.ptr) {
    %pointer = llvm.load %there : !llvm.ptr -> !llvm.ptr
    llvm.call %pointer() : !llvm.ptr, () -> ()
    omp.terminator
  }
  llvm.return
}

// The launch says where the host has each candidate, and the call looks up the device's version.
// CHECK:      builtin.module @device
// CHECK:      llvm.func internal @callee()
// CHECK:      llvm.func {{.*}}@__omp_offloading_launcher
// CHECK:      llvm.mlir.addressof @callee_link
// CHECK:      %[[FOUND:.*]] = llvm.call @xomp.device_version(%pointer)
// CHECK:      llvm.call @_FortranAReportFatalUserError
// CHECK:      llvm.call %[[FOUND]]()
