// RUN: xdsl-opt %s -p omp-expand-descriptor-maps,omp-size-maps | filecheck %s

!strings = !fir.box<!fir.ptr<!fir.array<?x!fir.char<1,?>>>>

// An element's bytes become the innermost dimension, and the stride is the descriptor's.
// CHECK-LABEL: @strings
func.func @strings(%a: !fir.ref<!strings>) {
  // CHECK: [[BOX:%\w+]] = fir.load %a
  // CHECK: %{{\w+}}, [[EXTENT:%\w+]], [[STRIDE:%\w+]] = fir.box_dims [[BOX]]
  // CHECK: [[LENGTH:%\w+]] = fir.box_elesize [[BOX]]
  // CHECK: [[BYTES:%\w+]] = omp.map.bounds lower_bound({{.*}}) extent([[LENGTH]] : index)
  // CHECK: [[ROW:%\w+]] = omp.map.bounds extent([[EXTENT]] : index) stride([[STRIDE]] : index) {stride_in_bytes = true}
  // CHECK: omp.map.info var_ptr(%a : {{.*}}, i8) {{.*}} bounds([[BYTES]], [[ROW]])
  %map = omp.map.info var_ptr(%a : !fir.ref<!strings>, !strings) map_clauses(to) capture(ByRef) -> !fir.ref<!strings>
  omp.target_enter_data map_entries(%map : !fir.ref<!strings>)
  return
}

!matrix = !fir.box<!fir.heap<!fir.array<?x?xf32>>>

// An allocatable is contiguous, so its bounds need no strides.
// CHECK-LABEL: @allocatable
func.func @allocatable(%a: !fir.ref<!matrix>) {
  // CHECK: omp.map.bounds lower_bound({{.*}}) extent(%{{\w+}} : index){{$}}
  // CHECK: omp.map.bounds lower_bound({{.*}}) extent(%{{\w+}} : index){{$}}
  %map = omp.map.info var_ptr(%a : !fir.ref<!matrix>, !matrix) map_clauses(to) capture(ByRef) -> !fir.ref<!matrix>
  omp.target_enter_data map_entries(%map : !fir.ref<!matrix>)
  return
}

// CHECK-LABEL: @in_place
func.func @in_place(%a: !fir.ref<!fir.array<?x!fir.char<1,3>>>, %n: index) {
  %row = omp.map.bounds extent(%n : index)
  // CHECK: [[THREE:%\w+]] = arith.constant 3 : index
  // CHECK: [[BYTES:%\w+]] = omp.map.bounds lower_bound({{.*}}) extent([[THREE]] : index)
  // CHECK: omp.map.info var_ptr(%a : {{.*}}, i8) {{.*}} bounds([[BYTES]], %row)
  %map = omp.map.info var_ptr(%a : !fir.ref<!fir.array<?x!fir.char<1,3>>>, !fir.char<1,3>) map_clauses(to) capture(ByRef) bounds(%row) -> !fir.ref<!fir.array<?x!fir.char<1,3>>>
  omp.target_enter_data map_entries(%map : !fir.ref<!fir.array<?x!fir.char<1,3>>>)
  return
}

// CHECK-LABEL: @boxchar
func.func @boxchar(%s: !fir.ref<!fir.boxchar<1>>, %field: !fir.llvm_ptr<!fir.ref<!fir.char<1,?>>>) {
  // CHECK: %{{\w+}}, [[LENGTH:%\w+]] = fir.unboxchar
  // CHECK: omp.map.bounds lower_bound({{.*}}) extent([[LENGTH]] : index)
  %map = omp.map.info var_ptr(%s : !fir.ref<!fir.boxchar<1>>, !fir.char<1,?>) map_clauses(to) capture(ByRef) var_ptr_ptr(%field : !fir.llvm_ptr<!fir.ref<!fir.char<1,?>>>) -> !fir.ref<!fir.boxchar<1>>
  omp.target_enter_data map_entries(%map : !fir.ref<!fir.boxchar<1>>)
  return
}
