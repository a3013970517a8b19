// RUN: xdsl-opt %s -p fir-to-llvm | filecheck %s

// An external procedure gets an underscore, and its strings' lengths go last.
// CHECK: llvm.func @greet_(!llvm.ptr, i32, !llvm.ptr, i64, i64)
func.func private @_QPgreet(!fir.boxchar<1>, i32, !fir.boxchar<1>)

// CHECK: llvm.func @numbers(f64, f64, f64, i16 {llvm.signext}) -> !llvm.struct<(f64, f64)>
func.func private @numbers(complex<f32>, complex<f64>, i16) -> complex<f64>

!mixed = !fir.type<mixed{i:i32,x:f32,y:f32}>
!large = !fir.type<large{a:!fir.array<3xi64>}>

// CHECK: llvm.func @c_structs(i64, f32, !llvm.ptr {llvm.byval = {{.*}}}) -> !llvm.struct<(i64, f32)>
func.func private @c_structs(!mixed, !large) -> !mixed attributes {fir.proc_attrs = #fir.proc_attrs<bind_c>}

// One register is left, and the struct needs two.
// CHECK: llvm.func @crowded(i64, i64, i64, i64, i64, !llvm.ptr {llvm.byval
func.func private @crowded(i64, i64, i64, i64, i64, !fir.type<pair{a:i64,b:i64}>)

// The result variable is the caller's memory.
// CHECK: llvm.func @make([[RESULT:%\w+]]: !llvm.ptr, [[I:%\w+]]: i32) {
func.func @make(%i: i32) -> !mixed {
  %result = fir.alloca !mixed
  %field = fir.coordinate_of %result, i : (!fir.ref<!mixed>) -> !fir.ref<i32>
  // CHECK-NEXT: llvm.store [[I]], [[RESULT]]
  fir.store %i to %field : !fir.ref<i32>
  %value = fir.load %result : !fir.ref<!mixed>
  // CHECK: llvm.return{{$}}
  return %value : !mixed
}

// CHECK: llvm.func @caller([[N:%\w+]]: i32, [[TO:%\w+]]: !llvm.ptr {llvm.noalias})
func.func @caller(%n: i32, %to: !fir.ref<!mixed> {llvm.noalias}) {
  // CHECK-NEXT: llvm.call @make([[TO]], [[N]])
  // CHECK-NEXT: llvm.return
  %value = fir.call @make(%n) : (i32) -> !mixed
  fir.save_result %value to %to : !mixed, !fir.ref<!mixed>
  return
}

// Rounding in the current mode stays between the calls that set the mode.
// CHECK-LABEL: llvm.func @round
func.func @round(%x: f32) -> f32 {
  // CHECK:      [[X:%\w+]] = llvm.load volatile
  // CHECK-NEXT: [[WHOLE:%\w+]] = llvm.call_intrinsic "llvm.nearbyint"([[X]])
  // CHECK-NEXT: llvm.store volatile [[WHOLE]]
  %whole = fir.call @llvm.nearbyint.f32(%x) : (f32) -> f32
  return %whole : f32
}
func.func private @llvm.nearbyint.f32(f32) -> f32
