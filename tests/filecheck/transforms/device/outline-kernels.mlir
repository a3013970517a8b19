// RUN: xdsl-opt %s -p omp-outline-kernels | filecheck %s
// RUN: xdsl-opt %s -p 'omp-outline-kernels{device=host}' | filecheck %s --check-prefix=HOST

llvm.func @helper(%x: !llvm.ptr) {
  llvm.return
}
llvm.func @host_only() {
  llvm.return
}

// CHECK-LABEL: llvm.func @launches
// HOST-LABEL: llvm.func @launches
llvm.func @launches(%a: !llvm.ptr, %n: !llvm.ptr, %offload: i1) {
  %0 = omp.map.info var_ptr(%a : !llvm.ptr, f64) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  %1 = omp.map.info var_ptr(%n : !llvm.ptr, i32) map_clauses(to) capture(ByCopy) -> !llvm.ptr
  // With `if`, the region stays on the host too.
  // CHECK: llvm.cond_br %offload
  // CHECK:      [[MAPPED:%\w+]] = tgt.entry to|from|target_param base(%a) range(%a, 8)
  // CHECK-NEXT: [[COPIED:%\w+]] = tgt.literal range(%n, 4) words([0])
  // CHECK-NEXT: tgt.launch @__omp_offloading_launches{{.*}} entries([[MAPPED]], [[COPIED]])
  // CHECK: llvm.call @helper(%a)
  // HOST: "llvm.memcpy"([[COPY:%\w+]], %n,
  // HOST-NEXT: llvm.call @helper(%a)
  // HOST-NEXT: llvm.call @helper([[COPY]])
  omp.target if(%offload) kernel_type(generic) map_entries(%0 -> %x, %1 -> %y : !llvm.ptr, !llvm.ptr) {
    llvm.call @helper(%x) : (!llvm.ptr) -> ()
    llvm.call @helper(%y) : (!llvm.ptr) -> ()
    omp.terminator
  }
  llvm.return
}

// HOST-NOT: @device
// CHECK: module @device attributes {xomp.device = "cpu"} {
// CHECK-NEXT: llvm.func internal @helper
// CHECK-NOT: @host_only
// CHECK: llvm.func protected @__omp_offloading_launches_l{{[0-9]+}}(%{{\w+}}: !llvm.ptr, [[A:%\w+]]: !llvm.ptr, [[N:%\w+]]: i64) attributes {xomp.kernel = "generic"}
// CHECK: llvm.store [[N]], [[SLOT:%\w+]]
// CHECK-NEXT: llvm.call @helper([[A]])
// CHECK-NEXT: llvm.call @helper([[SLOT]])
