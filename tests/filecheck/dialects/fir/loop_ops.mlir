// RUN: XDSL_ROUNDTRIP
// RUN: fir-opt-22 %s > %t
// RUN: xdsl-opt %s | fir-opt-22 | diff %t -

func.func @branches(%c: i1, %x: i32) {
  // CHECK: fir.if %c weights([1, 9]) {
  fir.if %c weights([1, 9]) {
  // CHECK-NEXT: }
  }
  // CHECK: fir.if %c -> (i32) {
  %r = fir.if %c -> (i32) {
    // CHECK: fir.result %x : i32
    fir.result %x : i32
  // CHECK: } else {
  } else {
    fir.result %x : i32
  }
  return
}

func.func @loops(%n: index, %x: i32, %c: i1, %sum: !fir.ref<i32>) {
  // CHECK: fir.do_loop %i = %n to %n step %n unordered reduce(#fir.reduce_attr<add> -> %sum : !fir.ref<i32>) attributes {note} {
  fir.do_loop %i = %n to %n step %n unordered reduce(#fir.reduce_attr<add> -> %sum : !fir.ref<i32>) attributes {note} {
  }
  // CHECK: fir.do_loop %j = %n to %n step %n -> index {
  %last = fir.do_loop %j = %n to %n step %n -> index {
    fir.result %j : index
  }
  // CHECK: fir.do_loop %k = %n to %n step %n iter_args(%y = %x) -> (index, i32) {
  %both:2 = fir.do_loop %k = %n to %n step %n iter_args(%y = %x) -> (index, i32) {
    fir.result %k, %y : index, i32
  }
  // CHECK: fir.iterate_while (%l = %n to %n step %n) and (%more = %c) iter_args(%z = %x) -> (i32) {
  %a:2 = fir.iterate_while (%l = %n to %n step %n) and (%more = %c) iter_args(%z = %x) -> (i32) {
    fir.result %more, %z : i1, i32
  }
  // CHECK: fir.iterate_while (%m = %n to %n step %n) and (%again = %c) -> (index, i1) {
  %b:2 = fir.iterate_while (%m = %n to %n step %n) and (%again = %c) -> (index, i1) {
    fir.result %m, %again : index, i1
  }
  return
}

func.func @concurrent(%n: index, %x: !fir.ref<i32>) {
  // CHECK: fir.do_concurrent {
  fir.do_concurrent {
    // CHECK: fir.do_concurrent.loop (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) local(@copy %x -> %mine : !fir.ref<i32>) reduce(byref @add #fir.reduce_attr<add> %x -> %part : !fir.ref<i32>) {
    fir.do_concurrent.loop (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) local(@copy %x -> %mine : !fir.ref<i32>) reduce(byref @add #fir.reduce_attr<add> %x -> %part : !fir.ref<i32>) {
    }
  }
  return
}
