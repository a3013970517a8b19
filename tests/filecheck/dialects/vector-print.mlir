// RUN: xdsl-opt -p fir-to-llvm %s | filecheck %s

// CHECK-LABEL: llvm.func @show
func.func @show(%value: i32) {
  // CHECK: llvm.call @printf
  vector.print %value : i32
  return
}
