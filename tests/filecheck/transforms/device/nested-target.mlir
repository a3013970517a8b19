// RUN: xdsl-opt %s -p omp-outline-kernels | filecheck %s

llvm.func @work()

// A target region that is met on the device runs in place.
// CHECK:     tgt.launch
// CHECK:     module @device
// CHECK-NOT: tgt.launch
// CHECK:     llvm.call @work
llvm.func @nested() {
  omp.target kernel_type(generic) {
    omp.target kernel_type(generic) {
      llvm.call @work() : () -> ()
      omp.terminator
    }
    omp.terminator
  }
  llvm.return
}
