// RUN: XDSL_ROUNDTRIP
// RUN: fir-opt-22 %s > %t
// RUN: xdsl-opt %s | fir-opt-22 | diff %t -

func.func @make(%a: !fir.ref<!fir.array<?xf32>>, %shape: !fir.shape<1>, %slice: !fir.slice<1>, %any: !fir.box<!fir.array<*:f32>>) {
  // CHECK: fir.embox %a(%shape) [%slice] : (!fir.ref<!fir.array<?xf32>>, !fir.shape<1>, !fir.slice<1>) -> !fir.box<!fir.array<?xf32>>
  %box = fir.embox %a(%shape) [%slice] : (!fir.ref<!fir.array<?xf32>>, !fir.shape<1>, !fir.slice<1>) -> !fir.box<!fir.array<?xf32>>
  // CHECK: fir.rebox %box [%slice] : (!fir.box<!fir.array<?xf32>>, !fir.slice<1>) -> !fir.box<!fir.array<?xf32>>
  %part = fir.rebox %box [%slice] : (!fir.box<!fir.array<?xf32>>, !fir.slice<1>) -> !fir.box<!fir.array<?xf32>>
  // CHECK: fir.rebox_assumed_rank %any lbs ones : (!fir.box<!fir.array<*:f32>>) -> !fir.box<!fir.array<*:f32>>
  %ones = fir.rebox_assumed_rank %any lbs ones : (!fir.box<!fir.array<*:f32>>) -> !fir.box<!fir.array<*:f32>>
  // CHECK: fir.pack_array %box heap whole constraints  {max_size = 8 : ui64} heuristics <loop_only> : (!fir.box<!fir.array<?xf32>>) -> !fir.box<!fir.array<?xf32>>
  %packed = fir.pack_array %box heap whole constraints  {max_size = 8 : ui64} heuristics <loop_only> : (!fir.box<!fir.array<?xf32>>) -> !fir.box<!fir.array<?xf32>>
  // CHECK: fir.unpack_array %packed to %box heap no_copy : !fir.box<!fir.array<?xf32>>
  fir.unpack_array %packed to %box heap no_copy : !fir.box<!fir.array<?xf32>>
  return
}

func.func @offsets(%array: !fir.ref<!fir.box<!fir.heap<!fir.array<?xf32>>>>, %any: !fir.ref<!fir.class<none>>) {
  // CHECK: fir.box_offset %array base_addr : (!fir.ref<!fir.box<!fir.heap<!fir.array<?xf32>>>>) -> !fir.llvm_ptr<!fir.ref<!fir.array<?xf32>>>
  %data = fir.box_offset %array base_addr : (!fir.ref<!fir.box<!fir.heap<!fir.array<?xf32>>>>) -> !fir.llvm_ptr<!fir.ref<!fir.array<?xf32>>>
  // CHECK: fir.box_offset %any derived_type : (!fir.ref<!fir.class<none>>) -> !fir.llvm_ptr<!fir.tdesc<none>>
  %type = fir.box_offset %any derived_type : (!fir.ref<!fir.class<none>>) -> !fir.llvm_ptr<!fir.tdesc<none>>
  return
}

func.func @ask(%box: !fir.box<f32>, %dim: index) {
  // CHECK: fir.box_addr %box : (!fir.box<f32>) -> !fir.ref<f32>
  %address = fir.box_addr %box : (!fir.box<f32>) -> !fir.ref<f32>
  // CHECK: fir.box_dims %box, %dim : (!fir.box<f32>, index) -> (index, index, index)
  %dims:3 = fir.box_dims %box, %dim : (!fir.box<f32>, index) -> (index, index, index)
  // CHECK: fir.box_elesize %box : (!fir.box<f32>) -> index
  %size = fir.box_elesize %box : (!fir.box<f32>) -> index
  // CHECK: fir.box_rank %box : (!fir.box<f32>) -> i32
  %rank = fir.box_rank %box : (!fir.box<f32>) -> i32
  // CHECK: fir.box_typecode %box : (!fir.box<f32>) -> i32
  %code = fir.box_typecode %box : (!fir.box<f32>) -> i32
  // CHECK: fir.box_tdesc %box : (!fir.box<f32>) -> !fir.tdesc<f32>
  %type = fir.box_tdesc %box : (!fir.box<f32>) -> !fir.tdesc<f32>
  // CHECK: fir.box_total_elements %box : (!fir.box<f32>) -> index
  %count = fir.box_total_elements %box : (!fir.box<f32>) -> index
  // CHECK: fir.box_isalloc %box : (!fir.box<f32>) -> i1
  %a = fir.box_isalloc %box : (!fir.box<f32>) -> i1
  // CHECK: fir.box_isarray %box : (!fir.box<f32>) -> i1
  %b = fir.box_isarray %box : (!fir.box<f32>) -> i1
  // CHECK: fir.box_isptr %box : (!fir.box<f32>) -> i1
  %c = fir.box_isptr %box : (!fir.box<f32>) -> i1
  // CHECK: fir.is_assumed_size %box : (!fir.box<f32>) -> i1
  %d = fir.is_assumed_size %box : (!fir.box<f32>) -> i1
  // CHECK: fir.is_assumed_size_extent %dim : (index) -> i1
  %e = fir.is_assumed_size_extent %dim : (index) -> i1
  // CHECK: fir.is_present %box : (!fir.box<f32>) -> i1
  %f = fir.is_present %box : (!fir.box<f32>) -> i1
  // CHECK: fir.is_contiguous_box %box innermost : (!fir.box<f32>) -> i1
  %g = fir.is_contiguous_box %box innermost : (!fir.box<f32>) -> i1
  return
}

func.func @strings_and_procedures(%text: !fir.ref<!fir.char<1,?>>, %n: index, %f: () -> (), %host: !fir.ref<tuple<i32>>) {
  // CHECK: fir.emboxchar %text, %n : (!fir.ref<!fir.char<1,?>>, index) -> !fir.boxchar<1>
  %string = fir.emboxchar %text, %n : (!fir.ref<!fir.char<1,?>>, index) -> !fir.boxchar<1>
  // CHECK: fir.unboxchar %string : (!fir.boxchar<1>) -> (!fir.ref<!fir.char<1,?>>, index)
  %parts:2 = fir.unboxchar %string : (!fir.boxchar<1>) -> (!fir.ref<!fir.char<1,?>>, index)
  // CHECK: fir.boxchar_len %string : (!fir.boxchar<1>) -> index
  %length = fir.boxchar_len %string : (!fir.boxchar<1>) -> index
  // CHECK: fir.emboxproc %f, %host : (() -> (), !fir.ref<tuple<i32>>) -> !fir.boxproc<() -> ()>
  %proc = fir.emboxproc %f, %host : (() -> (), !fir.ref<tuple<i32>>) -> !fir.boxproc<() -> ()>
  // CHECK: fir.box_addr %proc : (!fir.boxproc<() -> ()>) -> (() -> ())
  %code = fir.box_addr %proc : (!fir.boxproc<() -> ()>) -> (() -> ())
  // CHECK: fir.unboxproc %proc : (!fir.boxproc<() -> ()>) -> (() -> (), !fir.ref<tuple<i32>>)
  %pair:2 = fir.unboxproc %proc : (!fir.boxproc<() -> ()>) -> (() -> (), !fir.ref<tuple<i32>>)
  // CHECK: fir.boxproc_host %proc : (!fir.boxproc<() -> ()>) -> !fir.ref<tuple<i32>>
  %tuple = fir.boxproc_host %proc : (!fir.boxproc<() -> ()>) -> !fir.ref<tuple<i32>>
  return
}
