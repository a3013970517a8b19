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

// CHECK-NOT: llvm.func internal @.omp_mapper.unused
// CHECK: llvm.func internal @{{"?}}.omp_mapper.list{{"?}}([[HANDLE:%\w+]]: !llvm.ptr, [[BASE:%\w+]]: !llvm.ptr, [[BEGIN:%\w+]]: !llvm.ptr, [[SIZE:%\w+]]: i64, [[TYPE:%\w+]]: i64,
// The whole array, and then a loop over its elements.
// CHECK: llvm.call @__tgt_push_mapper_component([[HANDLE]], [[BASE]], [[BEGIN]], [[SIZE]],
// CHECK: llvm.icmp "slt" %{{\w+}}, [[SIZE]]
// MEMBER_OF follows the running count.
// CHECK: llvm.call @__tgt_mapper_num_components([[HANDLE]])
// CHECK: [[PARENT:%\w+]] = llvm.shl
// CHECK: llvm.call @__tgt_push_mapper_component
// `value` keeps TO (1) only if the construct has it, and inherits the modifiers (0x360c).
// CHECK: [[ALLOWED:%\w+]] = llvm.mlir.constant(13837)
// CHECK-NEXT: [[DECAYED:%\w+]] = llvm.and [[TYPE]], [[ALLOWED]]
// CHECK-NEXT: llvm.or [[DECAYED]], [[PARENT]]
// CHECK: llvm.call @{{"?}}.omp_mapper.list{{"?}}([[HANDLE]],
// CHECK-NOT: llvm.func internal @.omp_mapper
