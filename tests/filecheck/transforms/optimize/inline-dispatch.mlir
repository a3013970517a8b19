// RUN: xdsl-opt %s -p omp-inline-dispatch,omp-to-libomp | filecheck %s

llvm.func @visit(i32)

// libomp alone knows the team of an orphaned loop.
// CHECK-LABEL: llvm.func @orphaned
// CHECK:       __kmpc_dispatch_next_8
llvm.func @orphaned(%n: i32) {
  omp.wsloop schedule(dynamic) {
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
      llvm.call @visit(%i) : (i32) -> ()
      omp.yield
    }
  }
  llvm.return
}

// CHECK-LABEL: llvm.func @counted
// CHECK:       [[COUNTER:%\w+]] = llvm.alloca {{.*}}alignment = 64
// CHECK:       llvm.store %{{\w+}}, [[COUNTER]]
// CHECK:       __kmpc_fork_call
// CHECK-LABEL: llvm.func internal @counted.parallel
// CHECK-NOT:   llvm.call @__kmpc_dispatch
// CHECK:       llvm.cmpxchg
// CHECK:       llvm.call @visit
// CHECK-NOT:   llvm.call @__kmpc_dispatch
llvm.func @counted(%n: i32) {
  omp.parallel {
    omp.wsloop schedule(guided) {
      omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
        llvm.call @visit(%i) : (i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  llvm.return
}
