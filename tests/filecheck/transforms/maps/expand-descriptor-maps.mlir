// RUN: xdsl-opt %s -p omp-expand-descriptor-maps | filecheck %s
// RUN: xdsl-opt %s -p omp-expand-descriptor-maps,omp-expand-descriptor-maps | filecheck %s

!box = !fir.box<!fir.heap<!fir.array<?xi32>>>
!bag = !fir.type<bag{n:i32,items:!fir.box<!fir.heap<!fir.array<?xi32>>>}>

// The data takes the map type and the bounds.
// CHECK-LABEL: @variable
func.func @variable(%a: !fir.ref<!box>, %lo: index, %hi: index) {
  %section = omp.map.bounds lower_bound(%lo : index) upper_bound(%hi : index)
  // CHECK: [[FIELD:%\w+]] = fir.box_offset %a base_addr
  // CHECK-NEXT: [[DATA:%\w+]] = omp.map.info var_ptr(%a : {{.*}}, i32) map_clauses(from) capture(ByRef) var_ptr_ptr([[FIELD]] : {{.*}}) bounds(%section)
  // CHECK-NEXT: %map = omp.map.info {{.*}} map_clauses(always, to) capture(ByRef) members([[DATA]] : [0] : {{[^)]*}}) ->
  %map = omp.map.info var_ptr(%a : !fir.ref<!box>, !box) map_clauses(from) capture(ByRef) bounds(%section) -> !fir.ref<!box> {name = "a"}
  omp.target_exit_data map_entries(%map : !fir.ref<!box>)
  return
}

// CHECK-LABEL: @component
func.func @component(%bag: !fir.ref<!bag>, %items: !fir.ref<!box>) {
  // CHECK: [[DATA:%\w+]] = omp.map.info {{.*}} map_clauses(to) capture(ByRef) var_ptr_ptr
  %member = omp.map.info var_ptr(%items : !fir.ref<!box>, !box) map_clauses(to) capture(ByRef) -> !fir.ref<!box>
  // CHECK: members(%member, [[DATA]] : [1], [1, 0] :
  %map = omp.map.info var_ptr(%bag : !fir.ref<!bag>, !bag) map_clauses(to) capture(ByRef) members(%member : [1] : !fir.ref<!box>) -> !fir.ref<!bag> {partial_map = true}
  omp.target_enter_data map_entries(%map : !fir.ref<!bag>)
  return
}

// A memref of dynamic shape is a descriptor too.
// CHECK-LABEL: @memref
func.func @memref(%m: memref<?xf64>) {
  // CHECK: [[DATA:%\w+]] = omp.map.info var_ptr([[SLOT:%\w+]] : !llvm.ptr, f64) map_clauses(to) capture(ByRef) var_ptr_ptr([[SLOT]]
  // CHECK-NEXT: capture(ByCopy) members([[DATA]] : [0] : !llvm.ptr)
  %map = omp.map.info var_ptr(%m : memref<?xf64>, f64) map_clauses(to) capture(ByRef) -> memref<?xf64>
  omp.target_enter_data map_entries(%map : memref<?xf64>)
  return
}
