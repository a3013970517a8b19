// RUN: xdsl-opt %s --parsing-diagnostics | filecheck %s

func.func @f(%x: !fir.ref<i32>) {
  %0:2 = hlfir.declare %x {uniq_name = "x"} : (!fir.ref<i32>) -> (!fir.ref<i32>, !fir.ref<i32>)
  // CHECK: hlfir.mlir:4:10
  // CHECK: run Flang with -emit-fir
  return
}
