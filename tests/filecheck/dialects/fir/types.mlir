// RUN: XDSL_ROUNDTRIP
// RUN: fir-opt-22 %s > %t
// RUN: xdsl-opt %s | fir-opt-22 | diff %t -

// CHECK: func.func private @intrinsic(!fir.int<4>, !fir.logical<1>, !fir.vector<4:f32>)
func.func private @intrinsic(!fir.int<4>, !fir.logical<1>, !fir.vector<4:f32>)
// CHECK: func.func private @strings(!fir.char<1>, !fir.char<4,0>, !fir.char<1,?>, !fir.boxchar<2>)
func.func private @strings(!fir.char<1>, !fir.char<4,0>, !fir.char<1,?>, !fir.boxchar<2>)
// CHECK: func.func private @arrays(!fir.array<0x3xi32>, !fir.array<?x0x?xf32>, !fir.array<*:none>)
func.func private @arrays(!fir.array<0x3xi32>, !fir.array<?x0x?xf32>, !fir.array<*:none>)
// CHECK: func.func private @addresses(!fir.ref<i32, volatile>, !fir.ptr<i32>, !fir.heap<i32>, !fir.llvm_ptr<!fir.ref<i32>>)
func.func private @addresses(!fir.ref<i32, volatile>, !fir.ptr<i32>, !fir.heap<i32>, !fir.llvm_ptr<!fir.ref<i32>>)
// CHECK: func.func private @boxes(!fir.box<f32, volatile>, !fir.class<none>, !fir.boxproc<(i32) -> ()>)
func.func private @boxes(!fir.box<f32, volatile>, !fir.class<none>, !fir.boxproc<(i32) -> ()>)
// CHECK: func.func private @shapes(!fir.shape<1>, !fir.shapeshift<2>, !fir.shift<3>, !fir.slice<4>)
func.func private @shapes(!fir.shape<1>, !fir.shapeshift<2>, !fir.shift<3>, !fir.slice<4>)
// CHECK: func.func private @bookkeeping(!fir.field, !fir.len, !fir.dscope, !fir.tdesc<i32>)
func.func private @bookkeeping(!fir.field, !fir.len, !fir.dscope, !fir.tdesc<i32>)
// CHECK: func.func private @records(!fir.type<empty>, !fir.type<text(n:i32){c:!fir.char<1,?>}>, !fir.type<tight<{a:i8,b:i64}>>)
func.func private @records(!fir.type<empty>, !fir.type<text(n:i32){c:!fir.char<1,?>}>, !fir.type<tight<{a:i8,b:i64}>>)

// A bare name stands for the record, wherever it is defined.
// CHECK: @early(!fir.type<node{next:!fir.ptr<!fir.type<node>>}>)
func.func private @early(!fir.type<node>)
// CHECK: func.func private @recursive(!fir.type<node{next:!fir.ptr<!fir.type<node>>}>)
func.func private @recursive(!fir.type<node{next:!fir.ptr<!fir.type<node>>}>)

// CHECK: attributes {a = #fir.var_attrs<intent_in, volatile>, b = #fir.var_attrs<None>, c = #fir.proc_attrs<elemental, pure>}
func.func private @flags() attributes {a = #fir.var_attrs<intent_in, volatile>, b = #fir.var_attrs<None>, c = #fir.proc_attrs<elemental, pure>}
// CHECK: attributes {a = #fir<loc_kind base>, b = #fir<loc_kind_array[ base,  inclusion]>}
func.func private @places() attributes {a = #fir<loc_kind base>, b = #fir<loc_kind_array[ base,  inclusion]>}
