// RUN: xdsl-opt %s -p omp-mark-lastprivate | filecheck %s

omp.private {type = private} @index : i32

func.func @flangs_test(%index: !fir.ref<i32>, %bound: !fir.ref<i32>, %n: i32) {
  %one = arith.constant 1 : i32
  omp.wsloop private(@index %index -> %own : !fir.ref<i32>) {
    omp.loop_nest (%i) : i32 = (%one) to (%n) inclusive step (%one) {
      fir.store %i to %own : !fir.ref<i32>
      %again = fir.load %bound : !fir.ref<i32>
      %next = arith.addi %i, %one : i32
      %is_last = arith.cmpi sgt, %next, %again : i32
      fir.if %is_last {
        fir.store %next to %own : !fir.ref<i32>
        %final = fir.load %own : !fir.ref<i32>
        fir.store %final to %index : !fir.ref<i32>
      }
      omp.yield
    }
  }
  return
}
// CHECK-LABEL: @flangs_test
// CHECK:      fir.store %i to %own
// CHECK-NEXT: omp.lastprivate {
// CHECK-NEXT:   %[[NEXT:\w+]] = arith.addi %i, %one
// CHECK-NEXT:   fir.store %[[NEXT]] to %own
// CHECK-NEXT:   %final = fir.load %own
// CHECK-NEXT:   fir.store %final to %index

// Flang writes a `loop` construct as a `simd` that loses the index's final value.
func.func @forgotten(%index: !fir.ref<i32>, %n: i32) -> i32 {
  omp.simd private(@index %index -> %own : !fir.ref<i32>) {
    omp.loop_nest (%i) : i32 = (%n) to (%n) inclusive step (%n) {
      fir.store %i to %own : !fir.ref<i32>
      omp.yield
    }
  }
  %after = fir.load %index : !fir.ref<i32>
  return %after : i32
}
// CHECK-LABEL: @forgotten
// CHECK:      omp.lastprivate {
// CHECK-NEXT:   %[[NEXT:\w+]] = arith.addi %i, %n
// CHECK-NEXT:   fir.store %[[NEXT]] to %index
