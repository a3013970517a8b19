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
