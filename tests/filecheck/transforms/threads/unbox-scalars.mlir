// RUN: xdsl-opt %s -p omp-unbox-scalars | filecheck %s

func.func private @use(!fir.ref<!fir.box<!fir.heap<i64>>>)

func.func @event(%event: !fir.ref<!fir.box<!fir.heap<i64>>>) {
  // CHECK:      %[[HEAP:\w+]] = fir.box_addr
  // CHECK-NEXT: %[[DATA:\w+]] = fir.convert %[[HEAP]]
  // CHECK-NEXT: omp.task detach(%[[DATA]] : !fir.ref<i64>)
  omp.task detach(%event : !fir.ref<!fir.box<!fir.heap<i64>>>) {
    // CHECK-NEXT: %[[OWN:\w+]] = fir.alloca !fir.box<!fir.heap<i64>>
    // CHECK-NEXT: fir.convert %[[DATA]]
    // CHECK:      fir.call @use(%[[OWN]])
    fir.call @use(%event) : (!fir.ref<!fir.box<!fir.heap<i64>>>) -> ()
    omp.terminator
  }
  return
}

func.func @linear(%k: !fir.ref<!fir.box<!fir.heap<i64>>>, %n: i32) {
  // CHECK:      omp.simd linear(%{{\w+}} = %n : !fir.ref<i64>)
  // CHECK:      fir.embox
  // CHECK:      linear_var_types = [i64]
  omp.simd linear(%k = %n : !fir.ref<!fir.box<!fir.heap<i64>>>) {
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
      fir.call @use(%k) : (!fir.ref<!fir.box<!fir.heap<i64>>>) -> ()
      omp.yield
    }
  } {linear_var_types = [!fir.box<!fir.heap<i64>>]}
  return
}
