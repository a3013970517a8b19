// RUN: xdsl-opt %s | filecheck %s

func.func @sum(%a: index, %b: index, %zero: f64) -> f64 {
  // CHECK: "scf.parallel"(%a, %a, %b, %b, %a, %a) <{operandSegmentSizes = array<i32: 2, 2, 2, 0>}>
  // CHECK-NEXT: ^bb0(%i: index, %j: index):
  // CHECK-NEXT: scf.reduce
  scf.parallel (%i, %j) = (%a, %a) to (%b, %b) step (%a, %a) {
  }
  // CHECK: %sum = "scf.parallel"(%a, %b, %a, %zero)
  %sum = scf.parallel (%k) = (%a) to (%b) step (%a) init (%zero) -> f64 {
    scf.reduce(%zero : f64) {
    ^bb0(%x: f64, %y: f64):
      scf.reduce.return %x : f64
    }
  }
  return %sum : f64
}
