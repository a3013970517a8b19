// RUN: XDSL_ROUNDTRIP
// RUN: fir-opt-22 %s > %t
// RUN: xdsl-opt %s | fir-opt-22 | diff %t -

func.func @constants(%x: i32) {
  // CHECK: fir.undefined !fir.array<2x3xi32>
  %array = fir.undefined !fir.array<2x3xi32>
  // CHECK: fir.zero_bits !fir.type<point{x:i32}>
  %point = fir.zero_bits !fir.type<point{x:i32}>
  // CHECK: fir.absent !fir.ref<i32>
  %none = fir.absent !fir.ref<i32>
  // CHECK: fir.string_lit "a\22b"(3) : !fir.char<1,3>
  %text = fir.string_lit "a\22b"(3) : !fir.char<1,3>
  // CHECK: fir.string_lit "\FF\00"(2) : !fir.char<1,2>
  %bytes = fir.string_lit "\FF\00"(2) : !fir.char<1,2>
  // CHECK: fir.string_lit dense<[945, 946]> : tensor<2xi32>(2) : !fir.char<4,2>
  %wide = fir.string_lit dense<[945, 946]> : tensor<2xi32>(2) : !fir.char<4,2>
  // CHECK: fir.type_desc !fir.type<point{x:i32}>
  %type = fir.type_desc !fir.type<point{x:i32}>
  // CHECK: fir.insert_on_range %array, %x from (1, 0) to (0, 2) : (!fir.array<2x3xi32>, i32) -> !fir.array<2x3xi32>
  %filled = fir.insert_on_range %array, %x from (1, 0) to (0, 2) : (!fir.array<2x3xi32>, i32) -> !fir.array<2x3xi32>
  // CHECK: fir.insert_value %point, %x, ["x", !fir.type<point{x:i32}>] : (!fir.type<point{x:i32}>, i32) -> !fir.type<point{x:i32}>
  %moved = fir.insert_value %point, %x, ["x", !fir.type<point{x:i32}>] : (!fir.type<point{x:i32}>, i32) -> !fir.type<point{x:i32}>
  // CHECK: fir.extract_value %point, [0 : index] : (!fir.type<point{x:i32}>) -> i32
  %back = fir.extract_value %point, [0 : index] : (!fir.type<point{x:i32}>) -> i32
  // CHECK: fir.convert %x : (i32) -> f64
  %real = fir.convert %x : (i32) -> f64
  // CHECK: fir.volatile_cast %none : (!fir.ref<i32>) -> !fir.ref<i32, volatile>
  %volatile = fir.volatile_cast %none : (!fir.ref<i32>) -> !fir.ref<i32, volatile>
  return
}

func.func @complex(%z: complex<f32>) {
  // CHECK: fir.addc %z, %z {fastmath = #arith.fastmath<contract>} : complex<f32>
  %a = fir.addc %z, %z {fastmath = #arith.fastmath<contract>} : complex<f32>
  // CHECK: fir.subc %z, %z : complex<f32>
  %b = fir.subc %z, %z : complex<f32>
  // CHECK: fir.mulc %z, %z : complex<f32>
  %c = fir.mulc %z, %z : complex<f32>
  // CHECK: fir.divc %z, %z : complex<f32>
  %d = fir.divc %z, %z : complex<f32>
  // CHECK: fir.negc %z : complex<f32>
  %e = fir.negc %z : complex<f32>
  // CHECK: fir.no_reassoc %z : complex<f32>
  %f = fir.no_reassoc %z : complex<f32>
  // CHECK: fir.cmpc "une", %z, %z {fastmath = #arith.fastmath<contract>} : complex<f32>
  %g = fir.cmpc "une", %z, %z {fastmath = #arith.fastmath<contract>} : complex<f32>
  return
}
