// RUN: XDSL_ROUNDTRIP
// RUN: fir-opt-22 %s > %t
// RUN: xdsl-opt %s | fir-opt-22 | diff %t -

func.func @calls(%x: i32, %f: (i32) -> i32, %object: !fir.class<!fir.type<shape>>) {
  // CHECK: fir.call @external() : () -> ()
  fir.call @external() : () -> ()
  // CHECK: fir.call %f(%x) proc_attrs<pure> fastmath<contract> : (i32) -> i32
  %a = fir.call %f(%x) proc_attrs<pure> fastmath<contract> : (i32) -> i32
  // CHECK: fir.dispatch "area"(%object : !fir.class<!fir.type<shape>>) (%object : !fir.class<!fir.type<shape>>) -> f32 proc_attrs <pure> {pass_arg_pos = 0 : i32}
  %b = fir.dispatch "area"(%object : !fir.class<!fir.type<shape>>) (%object : !fir.class<!fir.type<shape>>) -> f32 proc_attrs <pure> {pass_arg_pos = 0 : i32}
  return
}

func.func @switches(%x: i32, %any: !fir.class<none>) {
  // CHECK: fir.select %x : i32 [1, ^case(%x : i32), unit, ^rank]
  fir.select %x : i32 [1, ^case(%x : i32), unit, ^rank]
^case(%y: i32):
  // CHECK: fir.select_case %x : i32 [#fir.interval, %x, %y, ^rank, #fir.lower, %y, ^case(%y : i32), unit, ^type]
  fir.select_case %x : i32 [#fir.interval, %x, %y, ^rank, #fir.lower, %y, ^case(%y : i32), unit, ^type]
^rank:
  // CHECK: fir.select_rank %x : i32 [-1, ^type, unit, ^stop]
  fir.select_rank %x : i32 [-1, ^type, unit, ^stop]
^type:
  // CHECK: fir.select_type %any : !fir.class<none> [#fir.type_is<i32>, ^rank, #fir.class_is<!fir.type<shape>>, ^type, unit, ^stop]
  fir.select_type %any : !fir.class<none> [#fir.type_is<i32>, ^rank, #fir.class_is<!fir.type<shape>>, ^type, unit, ^stop]
^stop:
  // CHECK: fir.unreachable
  fir.unreachable
}
