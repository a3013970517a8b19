// RUN: xdsl-opt %s -p fir-prune | filecheck %s

!point = !fir.type<_QMmTpoint{x:i32}>

// CHECK: module
// CHECK-NEXT: omp.private {type = private} @needed
omp.private {type = private} @needed : i32
omp.private {type = private} @unused_recipe : i32

// Only a declaration that nothing uses refers to this.
fir.global @unused_constant constant : i32
func.func private @unused_procedure()
fir.global linkonce_odr @_QMmE.dt.unused constant : i8

// A box of a derived type needs the type's description, though nothing names it.
// CHECK-NEXT: fir.global linkonce_odr @_QMmE.dt.point
fir.global linkonce_odr @_QMmE.dt.point constant : i8

// Other files may use a module's variable.
// CHECK-NEXT: fir.global @_QMmEvisible
fir.global @_QMmEvisible(1 : i32) : i32

// CHECK-NEXT: func.func @exported
func.func @exported(%p: !fir.ref<!point>, %i: !fir.ref<i32>) -> !fir.box<!point> {
  %address = fir.address_of(@unused_constant) : !fir.ref<i32>
  %declared = fir.declare %address {uniq_name = "unused"} : (!fir.ref<i32>) -> !fir.ref<i32>
  // CHECK-NEXT: omp.parallel private(@needed
  omp.parallel private(@needed %i -> %mine : !fir.ref<i32>) {
    omp.terminator
  }
  %box = fir.embox %p : (!fir.ref<!point>) -> !fir.box<!point>
  return %box : !fir.box<!point>
}
