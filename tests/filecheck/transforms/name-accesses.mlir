// RUN: xdsl-opt -p fir-name-accesses --print-debuginfo %s | filecheck %s

!items = !fir.box<!fir.ptr<!fir.array<?xi32>>>
!list = !fir.type<_QFTlist{items:!fir.box<!fir.ptr<!fir.array<?xi32>>>,count:i32}>

func.func private @use(i64, !fir.ref<i32>)

func.func @accesses(%index: i64) {
  // CHECK: fir.alloca {{.*}} loc("bag"(
  %storage = fir.alloca !list {uniq_name = "_QFEbag"}
  %bag = fir.declare %storage {uniq_name = "_QFEbag"} : (!fir.ref<!list>) -> !fir.ref<!list>

  // The name follows components, descriptors and subscripts.
  %items = fir.coordinate_of %bag, items : (!fir.ref<!list>) -> !fir.ref<!items>
  %box = fir.load %items : !fir.ref<!items>
  %element = fir.array_coor %box %index : (!items, i64) -> !fir.ref<i32>
  // CHECK: fir.load {{.*}} : !fir.ref<i32> loc("bag%items"(
  %value = fir.load %element : !fir.ref<i32>

  %count = fir.coordinate_of %bag, count : (!fir.ref<!list>) -> !fir.ref<i32>
  // CHECK: fir.store {{.*}} loc("bag%count"(
  fir.store %value to %count : !fir.ref<i32>

  // A call has a name for each argument.
  // CHECK: fir.call @use{{.*}} loc(",bag%count"(
  fir.call @use(%index, %count) : (i64, !fir.ref<i32>) -> ()

  // The compiler's temporaries have none.
  // CHECK: fir.store
  // CHECK-NOT: "(
  %temporary = fir.alloca i32
  fir.store %value to %temporary : !fir.ref<i32>
  return
}
