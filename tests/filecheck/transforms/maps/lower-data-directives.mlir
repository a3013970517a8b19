// RUN: xdsl-opt %s -p omp-lower-data-directives --split-input-file | filecheck %s
// RUN: xdsl-opt %s -p 'omp-lower-data-directives{device=host}' --split-input-file | filecheck %s --check-prefix=HOST

// HOST-NOT: {{omp\.|tgt}}

!record = !llvm.struct<(i32, f64, i32)>

// A partial parent spans its members and moves nothing.
// CHECK-LABEL: @members
llvm.func @members() {
  %one = llvm.mlir.constant(1 : i64) : i64
  %r = llvm.alloca %one x !record : (i64) -> !llvm.ptr
  %middle = llvm.getelementptr %r[0, 1] : (!llvm.ptr) -> !llvm.ptr, !record
  %last = llvm.getelementptr %r[0, 2] : (!llvm.ptr) -> !llvm.ptr, !record
  %0 = omp.map.info var_ptr(%last : !llvm.ptr, i32) map_clauses(from) capture(ByRef) -> !llvm.ptr
  %1 = omp.map.info var_ptr(%middle : !llvm.ptr, f64) map_clauses(to) capture(ByRef) -> !llvm.ptr
  %2 = omp.map.info var_ptr(%r : !llvm.ptr, !record) map_clauses(tofrom) capture(ByRef) members(%0, %1 : [2], [1] : !llvm.ptr, !llvm.ptr) -> !llvm.ptr {name = "r", partial_map = true}
  // CHECK: llvm.icmp "ult" %last, %middle
  // CHECK:      %r_1 = tgt.entry none base(%r) range({{%\w+}}, {{%\w+}}) name("r")
  // CHECK-NEXT: %r_2 = tgt.entry from member_of(%r_1) base(%last) range(%last, 4)
  // CHECK-NEXT: %r_3 = tgt.entry to member_of(%r_1) base(%middle) range(%middle, 8)
  // CHECK-NEXT: tgt.data_begin device([[DEVICE:%\w+]]) entries(%r_1, %r_2, %r_3)
  // CHECK:      tgt.data_end device([[DEVICE]])
  omp.target_data map_entries(%2 : !llvm.ptr) {
    omp.terminator
  }
  llvm.return
}

// -----

// CHECK-LABEL: @pointers
llvm.func @pointers() {
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  %map = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(to, ptr_and_obj) capture(ByRef) -> !llvm.ptr
  // The base is the pointer's address.
  // CHECK: [[DATA:%\w+]] = llvm.load %p
  // CHECK: tgt.entry to|ptr_and_obj base(%p) range([[DATA]], 4)
  omp.target_enter_data map_entries(%map : !llvm.ptr)
  llvm.return
}

// -----

// Rows 1 and 2 of three columns are three runs of 8 bytes.
// CHECK-LABEL: @block
llvm.func @block(%a: !llvm.ptr) {
  %0 = llvm.mlir.constant(0 : i64) : i64
  %1 = llvm.mlir.constant(1 : i64) : i64
  %2 = llvm.mlir.constant(2 : i64) : i64
  %rows = omp.map.bounds lower_bound(%1 : i64) upper_bound(%2 : i64)
  %columns = omp.map.bounds lower_bound(%0 : i64) upper_bound(%2 : i64)
  %map = omp.map.info var_ptr(%a : !llvm.ptr, !llvm.array<3 x array<4 x i32>>) map_clauses(from) capture(ByRef) bounds(%rows, %columns) -> !llvm.ptr
  // CHECK: llvm.br [[LOOP:\^\w+]]
  // CHECK: tgt.data_update
  // CHECK: llvm.br [[LOOP]]
  omp.target_update map_entries(%map : !llvm.ptr)
  llvm.return
}

// -----

// CHECK-LABEL: @memory
llvm.func @memory(%device: i32, %a: !llvm.ptr) {
  // CHECK: llvm.call @omp_target_alloc({{%\w+}}, %device)
  // HOST: llvm.call @malloc
  %memory = omp.target_allocmem %device : i32, f64
  // CHECK: llvm.call @omp_target_free({{%\w+}}, %device)
  // HOST: llvm.call @free
  omp.target_freemem %device, %memory : i32, i64
  %map = omp.map.info var_ptr(%a : !llvm.ptr, f64) map_clauses(from) capture(ByRef) -> !llvm.ptr
  // CHECK: [[A:%\w+]] = tgt.entry from base(%a) range(%a, 8)
  // CHECK-NEXT: tgt.data_end device({{%\w+}}) entries([[A]])
  // HOST-NOT: omp.
  omp.target_exit_data map_entries(%map : !llvm.ptr)
  llvm.return
}
