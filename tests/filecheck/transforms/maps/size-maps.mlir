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
