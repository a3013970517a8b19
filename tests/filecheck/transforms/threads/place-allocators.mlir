// RUN: xdsl-opt %s -p omp-place-allocators | filecheck %s

// The variable moves down to where its allocator is known.
func.func @local(%handle: !fir.ref<i64>) {
  %storage = fir.alloca i32
  %x = fir.declare %storage {uniq_name = "x"} : (!fir.ref<i32>) -> !fir.ref<i32>
  %h = fir.load %handle : !fir.ref<i64>
  omp.allocate_dir(%x : !fir.ref<i32>) allocator(%h)
  return
}
// CHECK:      %h = fir.load
// CHECK-NEXT: %storage = fir.alloca
// CHECK-NEXT: omp.allocate_dir(%storage
// CHECK-NEXT: %x = fir.declare

func.func @copy_by_hand(%dummy: !fir.ref<i32>, %h: i64) {
  %x = fir.declare %dummy {uniq_name = "x"} : (!fir.ref<i32>) -> !fir.ref<i32>
  // CHECK:      omp.single {
  // CHECK-NEXT:   %own = fir.alloca
  // CHECK-NEXT:   omp.allocate_dir(%own : !fir.ref<i32>) align(1) allocator(%h)
  omp.single allocate(%h : i64 -> %x : !fir.ref<i32>) {
    %own = fir.alloca i32
    %copy = fir.declare %own {uniq_name = "x"} : (!fir.ref<i32>) -> !fir.ref<i32>
    omp.terminator
  }
  return
}
