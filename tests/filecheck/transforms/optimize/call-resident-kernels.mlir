// RUN: xdsl-opt %s --split-input-file -p omp-outline-kernels,omp-register-device,omp-call-resident-kernels,omp-call-resident-kernels | filecheck %s

// CHECK-LABEL: llvm.func @main
// CHECK:       tgt.launch @{{\w+}} direct device
// CHECK:       llvm.call @xomp.launch.choose_device
// CHECK-NOT:   llvm.call @xomp.launch.choose_device
llvm.func @main(%a: !llvm.ptr) {
  %0 = omp.map.info var_ptr(%a : !llvm.ptr, f64) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  omp.target kernel_type(generic) map_entries(%0 -> %x : !llvm.ptr) {
    llvm.store %x, %x : !llvm.ptr, !llvm.ptr
    omp.terminator
  }
  llvm.return
}

// -----

// A library's callers may be threads that OpenMP does not know.
// CHECK-LABEL: llvm.func @routine
// CHECK:       tgt.launch @{{\w+}} device
llvm.func @routine() {
  omp.target kernel_type(generic) {
    omp.terminator
  }
  llvm.return
}

// -----

// Other people's code may run `unmap` on a thread of its own, so the launch must hold its data.
// CHECK-LABEL: llvm.func @main
// CHECK:       tgt.launch @{{\w+}} device
llvm.func @main() {
  llvm.call @start_threads() : () -> ()
  omp.target kernel_type(generic) {
    omp.terminator
  }
  llvm.return
}
llvm.func @start_threads()
llvm.func @unmap(%a: !llvm.ptr) {
  %0 = omp.map.info var_ptr(%a : !llvm.ptr, f64) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  omp.target kernel_type(generic) map_entries(%0 -> %x : !llvm.ptr) {
    omp.terminator
  }
  llvm.return
}
