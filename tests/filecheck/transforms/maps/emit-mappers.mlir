// RUN: xdsl-opt %s -p omp-emit-mappers | filecheck %s
// RUN: xdsl-opt %s -p omp-emit-mappers,omp-emit-mappers | filecheck %s

!node = !llvm.struct<(i64, ptr)>

omp.declare_mapper @unused : i32 {
^bb0(%x: !llvm.ptr):
  %map = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(to) capture(ByRef) -> !llvm.ptr
  omp.declare_mapper.info map_entries(%map : !llvm.ptr)
}

// It reaches itself through a pointer.
omp.declare_mapper @list : !node {
^bb0(%node: !llvm.ptr):
  %link = llvm.getelementptr %node[0, 1] : (!llvm.ptr) -> !llvm.ptr, !node
  %value = omp.map.info var_ptr(%node : !llvm.ptr, i64) map_clauses(to) capture(ByRef) -> !llvm.ptr
  %next = omp.map.info var_ptr(%link : !llvm.ptr, !node) map_clauses(tofrom) capture(ByRef) var_ptr_ptr(%link : !llvm.ptr) mapper(@list) -> !llvm.ptr
  %parent = omp.map.info var_ptr(%node : !llvm.ptr, !node) map_clauses(tofrom) capture(ByRef) members(%value, %next : [0], [1] : !llvm.ptr, !llvm.ptr) -> !llvm.ptr {partial_map = true}
  omp.declare_mapper.info map_entries(%parent : !llvm.ptr)
}

llvm.func @twice(%a: !llvm.ptr, %b: !llvm.ptr) {
  %0 = omp.map.info var_ptr(%a : !llvm.ptr, !node) map_clauses(to) capture(ByRef) mapper(@list) -> !llvm.ptr
  %1 = omp.map.info var_ptr(%b : !llvm.ptr, !node) map_clauses(to) capture(ByRef) mapper(@list) -> !llvm.ptr
  omp.target_enter_data map_entries(%0, %1 : !llvm.ptr, !llvm.ptr)
  llvm.return
}

// CHECK-NOT: omp_mapper.unused
// CHECK:      tgt.mapper @".omp_mapper.list" stride(16) {
// CHECK-NEXT: ^bb0(%element: !llvm.ptr, %part: i64):
// The span of the members is storage, which moves nothing.
// CHECK:      [[NODE:%\w+]] = tgt.entry none base(%element)
// CHECK-NEXT: tgt.push [[NODE]] decay inside{{$}}
// CHECK-NEXT: [[VALUE:%\w+]] = tgt.entry to member_of([[NODE]]) base(%element) range(%element, 8)
// CHECK-NEXT: tgt.push [[VALUE]] decay{{$}}
// CHECK-NEXT: [[NEXT:%\w+]] = tgt.entry to|from base([[TO:%\w+]]) range([[TO]], 16) if({{%\w+}}) mapper(@".omp_mapper.list")
// CHECK-NEXT: tgt.push [[NEXT]] decay{{$}}
// The pointer is attached whatever the construct's map type is.
// CHECK-NEXT: [[LINK:%\w+]] = tgt.entry always|attach base(%link) range([[TO]], 8)
// CHECK-NEXT: tgt.push [[LINK]]{{$}}
// CHECK-NEXT: tgt.return
// CHECK-NOT: tgt.mapper
