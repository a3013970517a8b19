// Both syntaxes are read back by xomp, and by MLIR.
// RUN: XDSL_ROUNDTRIP
// RUN: xdsl-opt %s --print-debuginfo | mlir-opt-22 | xdsl-opt > %t.custom
// RUN: xdsl-opt %s --print-op-generic | mlir-opt-22 | xdsl-opt | diff - %t.custom

func.func private @declared(i32 {llvm.signext}) -> (i32 {llvm.signext})
// CHECK: func.func private @declared(i32 {llvm.signext}) -> (i32 {llvm.signext})

func.func @ops(%i: i32 {llvm.noundef}, %x: f32, %z: complex<f32>) attributes {no_inline} {
// CHECK: func.func @ops(%i: i32 {llvm.noundef}, %x: f32, %z: complex<f32>) attributes {no_inline} {
  %a = arith.divsi %i, %i exact : i32
  // CHECK: %a = arith.divsi %i, %i exact : i32
  %b = arith.trunci %i overflow<nsw> : i32 to i8
  // CHECK: %b = arith.trunci %i overflow<nsw> : i32 to i8
  %c = arith.extf %x fastmath<contract> : f32 to f64
  // CHECK: %c = arith.extf %x fastmath<contract> : f32 to f64
  %d = arith.remf %x, %x : f32
  // CHECK: %d = arith.remf %x, %x : f32
  %e = arith.index_castui %i : i32 to index
  // CHECK: %e = arith.index_castui %i : i32 to index
  %f = math.erfc %x fastmath<contract> : f32
  // CHECK: %f = math.erfc %x fastmath<contract> : f32
  %g = math.isnan %x : f32
  // CHECK: %g = math.isnan %x : f32
  %sin, %cos = math.sincos %x : f32
  // CHECK: %sin, %cos = math.sincos %x : f32
  %h = complex.powi %z, %i fastmath<contract> : complex<f32>, i32
  // CHECK: %h = complex.powi %z, %i fastmath<contract> : complex<f32>, i32
  %j = func.constant @declared : (i32) -> i32
  // CHECK: %j = func.constant @declared : (i32) -> i32
  %k = func.call_indirect %j(%i) : (i32) -> i32
  // CHECK: %k = func.call_indirect %j(%i) : (i32) -> i32
  // xDSL's syntax for this op has no place for an attribute.
  %l = "arith.cmpi"(%i, %i) <{predicate = 0 : i64}> {test.mark} : (i32, i32) -> i1
  // CHECK: %l = "arith.cmpi"(%i, %i) <{predicate = 0 : i64}> {test.mark} : (i32, i32) -> i1
  cf.cond_br %g weights([1, 9]), ^done, ^done
  // CHECK: cf.cond_br %g weights([1, 9]), ^done, ^done
^done:
  func.return
}
