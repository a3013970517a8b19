// RUN: XDSL_ROUNDTRIP
// RUN: fir-opt-22 %s > %t
// RUN: xdsl-opt %s | fir-opt-22 | diff %t -

func.func @shapes(%n: index, %a: !fir.ref<!fir.array<?xf32>>) {
  // CHECK: fir.assumed_size_extent : index
  %star = fir.assumed_size_extent : index
  // CHECK: fir.shape %n, %star : (index, index) -> !fir.shape<2>
  %shape = fir.shape %n, %star : (index, index) -> !fir.shape<2>
  // CHECK: fir.shape_shift %n, %n : (index, index) -> !fir.shapeshift<1>
  %bounds = fir.shape_shift %n, %n : (index, index) -> !fir.shapeshift<1>
  // CHECK: fir.shift %n : (index) -> !fir.shift<1>
  %shift = fir.shift %n : (index) -> !fir.shift<1>
  // CHECK: fir.field_index x, !fir.type<point{x:f32}>
  %field = fir.field_index x, !fir.type<point{x:f32}>
  // CHECK: fir.len_param_index n, !fir.type<text(n:i32){c:!fir.char<1,?>}>
  %len = fir.len_param_index n, !fir.type<text(n:i32){c:!fir.char<1,?>}>
  // CHECK: fir.slice %n, %n, %n path %field substr %n, %n : (index, index, index, !fir.field, index, index) -> !fir.slice<1>
  %slice = fir.slice %n, %n, %n path %field substr %n, %n : (index, index, index, !fir.field, index, index) -> !fir.slice<1>
  // CHECK: fir.array_coor %a(%bounds) %n : (!fir.ref<!fir.array<?xf32>>, !fir.shapeshift<1>, index) -> !fir.ref<f32>
  %element = fir.array_coor %a(%bounds) %n : (!fir.ref<!fir.array<?xf32>>, !fir.shapeshift<1>, index) -> !fir.ref<f32>
  return
}

func.func @paths(%i: index, %a: !fir.ref<!fir.array<2x!fir.type<row{n:i32,v:!fir.array<3xf32>}>>>) {
  // CHECK: fir.coordinate_of %a, %i, v, %i : (!fir.ref<!fir.array<2x!fir.type<row{n:i32,v:!fir.array<3xf32>}>>>, index, index) -> !fir.ref<f32>
  %v = fir.coordinate_of %a, %i, v, %i : (!fir.ref<!fir.array<2x!fir.type<row{n:i32,v:!fir.array<3xf32>}>>>, index, index) -> !fir.ref<f32>
  return
}

func.func @values(%a: !fir.ref<!fir.array<4xf32>>, %shape: !fir.shape<1>, %i: index) {
  // CHECK: fir.array_load %a(%shape) : (!fir.ref<!fir.array<4xf32>>, !fir.shape<1>) -> !fir.array<4xf32>
  %old = fir.array_load %a(%shape) : (!fir.ref<!fir.array<4xf32>>, !fir.shape<1>) -> !fir.array<4xf32>
  // CHECK: fir.array_fetch %old, %i : (!fir.array<4xf32>, index) -> f32
  %x = fir.array_fetch %old, %i : (!fir.array<4xf32>, index) -> f32
  // CHECK: fir.array_update %old, %x, %i : (!fir.array<4xf32>, f32, index) -> !fir.array<4xf32>
  %new = fir.array_update %old, %x, %i : (!fir.array<4xf32>, f32, index) -> !fir.array<4xf32>
  // CHECK: fir.array_access %old, %i : (!fir.array<4xf32>, index) -> !fir.ref<f32>
  %place = fir.array_access %old, %i : (!fir.array<4xf32>, index) -> !fir.ref<f32>
  // CHECK: fir.array_amend %old, %place : (!fir.array<4xf32>, !fir.ref<f32>) -> !fir.array<4xf32>
  %amended = fir.array_amend %old, %place : (!fir.array<4xf32>, !fir.ref<f32>) -> !fir.array<4xf32>
  // CHECK: fir.array_modify %old, %i : (!fir.array<4xf32>, index) -> (!fir.ref<f32>, !fir.array<4xf32>)
  %both:2 = fir.array_modify %old, %i : (!fir.array<4xf32>, index) -> (!fir.ref<f32>, !fir.array<4xf32>)
  // CHECK: fir.array_merge_store %old, %new to %a : !fir.array<4xf32>, !fir.array<4xf32>, !fir.ref<!fir.array<4xf32>>
  fir.array_merge_store %old, %new to %a : !fir.array<4xf32>, !fir.array<4xf32>, !fir.ref<!fir.array<4xf32>>
  return
}
