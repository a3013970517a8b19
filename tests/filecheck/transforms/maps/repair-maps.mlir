// RUN: xdsl-opt %s -p omp-repair-maps,omp-repair-maps | filecheck %s

// Flang's own FIR, which has not been through xomp's front end.

fir.global common @tally_(dense<0> : vector<4xi8>) {omp.declare_target = #omp.declaretarget<device_type = (any), capture_clause = (to)>} : !fir.array<4xi8>

// CHECK-LABEL: @unlisted
func.func @unlisted(%text: !fir.ref<!fir.char<1,5>>) {
  %block = fir.address_of(@tally_) : !fir.ref<!fir.array<4xi8>>
  %count = fir.convert %block : (!fir.ref<!fir.array<4xi8>>) -> !fir.ref<i32>
  // CHECK: map_clauses(implicit) capture(ByRef) {{.*}}"count"
  %0 = omp.map.info var_ptr(%count : !fir.ref<i32>, i32) map_clauses(implicit) capture(ByCopy) -> !fir.ref<i32> {name = "count"}
  // CHECK: map_clauses(implicit, tofrom) capture(ByRef) {{.*}}"text"
  %1 = omp.map.info var_ptr(%text : !fir.ref<!fir.char<1,5>>, !fir.char<1,5>) map_clauses(implicit) capture(ByCopy) -> !fir.ref<!fir.char<1,5>> {name = "text"}
  omp.target kernel_type(generic) map_entries(%0 -> %a, %1 -> %b : !fir.ref<i32>, !fir.ref<!fir.char<1,5>>) {
    omp.terminator
  }
  return
}

!pair = !fir.type<pair{n:i32,inner:!fir.type<inner{i:i32}>}>

// The data is mapped without its descriptor, so the path loses that step, once.
// CHECK-LABEL: @without_descriptor
func.func @without_descriptor(%box: !fir.box<!pair>, %i: !fir.ref<i32>) {
  %data = fir.box_addr %box : (!fir.box<!pair>) -> !fir.ref<!pair>
  %member = omp.map.info var_ptr(%i : !fir.ref<i32>, i32) map_clauses(from) capture(ByRef) -> !fir.ref<i32>
  // CHECK: members(%member : [1, 0] :
  %map = omp.map.info var_ptr(%data : !fir.ref<!pair>, !pair) map_clauses(to) capture(ByRef) members(%member : [0, 1, 0] : !fir.ref<i32>) -> !fir.ref<!pair>
  omp.target_data map_entries(%map : !fir.ref<!pair>) {
    omp.terminator
  }
  return
}
