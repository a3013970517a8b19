// RUN: xdsl-opt %s -p omp-outline-kernels | filecheck %s

// A constant is repeated in the kernel, and of a copy only the words that are read are sent.
llvm.func @launches(%a: !llvm.ptr) {
  %step = llvm.mlir.constant(2 : i32) : i32
  %0 = omp.map.info var_ptr(%a : !llvm.ptr, !llvm.array<6 x i64>) map_clauses(to) capture(ByCopy) -> !llvm.ptr
  // CHECK: tgt.literal range(%a, 48) words([3])
  // CHECK: llvm.func protected @__omp_offloading_launches{{\w+}}(%{{\w+}}: !llvm.ptr, %{{\w+}}: i64) attributes
  omp.target kernel_type(generic) host_eval(%step -> %teams : i32) map_entries(%0 -> %x : !llvm.ptr) {
    %field = llvm.getelementptr %x[24] : (!llvm.ptr) -> !llvm.ptr, i8
    %read = llvm.load %field : !llvm.ptr -> i64
    %twice = llvm.add %read, %read : i64
    %unused = llvm.load %x : !llvm.ptr -> i64
    // CHECK: [[TWO:%step\w*]] = llvm.mlir.constant(2 : i32)
    // CHECK: omp.teams num_teams({{.*}}[[TWO]]
    omp.teams num_teams( to %teams : i32) {
      omp.terminator
    }
    omp.terminator
  }
  llvm.return
}
