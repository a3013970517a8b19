// RUN: XDSL_ROUNDTRIP
// RUN: fir-opt-22 %s > %t
// RUN: xdsl-opt %s | fir-opt-22 | diff %t -

// CHECK: fir.global @elsewhere : i32
fir.global @elsewhere : i32
// CHECK: fir.global common @block(dense<0> : vector<4xi8>) {alignment = 4 : i64} target : !fir.array<4xi8>
fir.global common @block(dense<0> : vector<4xi8>) {alignment = 4 : i64} target : !fir.array<4xi8>
// CHECK: fir.global internal @zero constant : i32 {
fir.global internal @zero constant : i32 {
  // CHECK: fir.global_len "n", 3 : i32
  fir.global_len "n", 3 : i32
  %zero = fir.zero_bits i32
  // CHECK: fir.has_value %zero : i32
  fir.has_value %zero : i32
}

// CHECK: fir.type_info @square noinit nofinal extends !fir.type<shape> : !fir.type<square{side:i32}> dispatch_table {
fir.type_info @square noinit nofinal extends !fir.type<shape> : !fir.type<square{side:i32}> dispatch_table {
  // CHECK: fir.dt_entry "area", @area deferred
  fir.dt_entry "area", @area deferred
// CHECK: } component_info {
} component_info {
  // CHECK: fir.dt_component "side" lbs [0, -2] init @zero
  fir.dt_component "side" lbs [0, -2] init @zero
}

// CHECK: fir.local {type = local_init} @copy : i32 copy {
fir.local {type = local_init} @copy : i32 copy {
^bb0(%outer: !fir.ref<i32>, %inner: !fir.ref<i32>):
  // CHECK: fir.yield(%inner : !fir.ref<i32>)
  fir.yield(%inner : !fir.ref<i32>)
}

// CHECK: fir.declare_reduction @first : i32 init {
fir.declare_reduction @first : i32 init {
^bb0(%mold: i32):
  fir.yield(%mold : i32)
// CHECK: } combiner {
} combiner {
^bb0(%a: i32, %b: i32):
  fir.yield(%a : i32)
}

func.func @uses() {
  // CHECK: fir.use_stmt "m" only_symbols{{.}}[@zero]] renames{{.}}[#fir.use_rename<"nothing", @zero>]]
  fir.use_stmt "m" only_symbols[[@zero]] renames[[#fir.use_rename<"nothing", @zero>]]
  return
}
