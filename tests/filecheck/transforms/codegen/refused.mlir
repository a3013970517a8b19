// RUN: xdsl-opt %s -p fir-to-llvm --split-input-file --verify-diagnostics | filecheck %s

func.func @no_rule(%v: vector<4xf32>, %x: f32) {
  // CHECK: error: 'vector.broadcast' is not supported
  %all = vector.broadcast %x : f32 to vector<4xf32>
  return
}

// -----

func.func @length_parameters() {
  // CHECK: error: a derived type with length parameters is not supported
  %x = fir.zero_bits !fir.type<text(n:i32){i:i32}>
  return
}

// -----

func.func @_QPf() {
  return
}
// CHECK: error: 'f_' is defined twice
func.func @f_() {
  return
}
