// RUN: xdsl-opt %s --split-input-file --verify-diagnostics --parsing-diagnostics 2>&1 | filecheck %s

// CHECK: cannot build a !fir.ref of !fir.ref<i32>
func.func private @f(!fir.ref<!fir.ref<i32>>)

// -----

// CHECK: the members of 't' must have distinct names
func.func private @f(!fir.type<t{a:i32,a:f32}>)

// -----

// CHECK: component 'a' contains its own record
func.func private @f(!fir.type<t{a:!fir.type<t>}>)

// -----

func.func @f() {
  // CHECK: needs each unknown extent
  %0 = fir.alloca !fir.array<?xf32>
  return
}

// -----

func.func @f(%x: i32) {
  // CHECK: expected a reference, but got i32
  %0 = fir.load %x : i32
  return
}

// -----

func.func @f(%n: index) {
  // CHECK: !fir.shape<2> needs 2 values, not 1
  %0 = fir.shape %n : (index) -> !fir.shape<2>
  return
}

// -----

func.func @f(%n: index) {
  // CHECK: expected 2 operand types, but got 1
  %0 = fir.shape %n, %n : (index) -> !fir.shape<2>
  return
}

// -----

func.func @f(%b: !fir.box<!fir.array<?xf32>>, %s: !fir.shift<2>) {
  // CHECK: !fir.shift<2> does not fit an array of rank 1
  %0 = fir.rebox %b(%s) : (!fir.box<!fir.array<?xf32>>, !fir.shift<2>) -> !fir.box<!fir.array<?xf32>>
  return
}

// -----

func.func @f(%x: !fir.ref<!fir.type<t{a:i32}>>) {
  // CHECK: has no component 'b'
  %0 = fir.coordinate_of %x, b : (!fir.ref<!fir.type<t{a:i32}>>) -> !fir.ref<i32>
  return
}

// -----

func.func @f(%x: tuple<i32>) {
  // CHECK: tuple<i32> has no member 1 : index
  %0 = fir.extract_value %x, [1 : index] : (tuple<i32>) -> i32
  return
}

// -----

func.func @f(%x: f32) {
  // CHECK: invalid type conversion from f32 to !fir.ref<f32>
  %0 = fir.convert %x : (f32) -> !fir.ref<f32>
  return
}

// -----

func.func @f(%n: index) {
  // CHECK: fir.result must give the op's result types
  %0 = fir.do_loop %i = %n to %n step %n -> index {
  }
  return
}

// -----

func.func @f(%c: i1) {
  // CHECK: needs an else to give results
  %0 = fir.if %c -> (i1) {
    fir.result %c : i1
  }
  return
}

// -----

func.func @f(%x: i32) {
  // CHECK: its arguments do not fit their block
  fir.select %x : i32 [unit, ^next(%x : i32)]
^next:
  return
}
