// RUN: xdsl-opt %s -p omp-keep-threads-busy,omp-keep-threads-busy | filecheck %s

llvm.func @main() {
  omp.task {
    omp.terminator
  }
  llvm.return
}
// CHECK-LABEL: llvm.func internal @".omp.keep_threads_busy"
// CHECK:       llvm.call @getenv
// CHECK:       llvm.cond_br
// CHECK:       llvm.call @kmp_set_defaults
// CHECK:       KMP_LIBRARY=turnaround
// CHECK-NOT:   llvm.call @kmp_set_defaults
