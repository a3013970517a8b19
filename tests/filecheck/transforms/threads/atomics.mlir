// RUN: xdsl-opt %s -p omp-to-libomp | filecheck %s

llvm.func @atomics(%x: !llvm.ptr, %v: !llvm.ptr, %n: i32, %f: f32, %wide: i128) {
  // CHECK: llvm.load %x atomic acquire
  omp.atomic.read %v = %x memory_order(acquire) : !llvm.ptr, !llvm.ptr, i32

  // CHECK: llvm.store %n, %x atomic seq_cst
  omp.atomic.write %x = %n memory_order(seq_cst) : !llvm.ptr, i32

  // CHECK:      %[[OLD:\w+]] = llvm.atomicrmw add %x, %n monotonic
  // CHECK-NEXT: %sum = llvm.add %n, %[[OLD]]
  // CHECK-NEXT: llvm.store %sum, %v
  omp.atomic.capture {
    omp.atomic.update %x : !llvm.ptr {
    ^bb0(%old: i32):
      %sum = llvm.add %n, %old : i32
      omp.yield(%sum : i32)
    }
    omp.atomic.read %v = %x : !llvm.ptr, !llvm.ptr, i32
  }

  // CHECK: llvm.fsub %f,
  // CHECK: llvm.cmpxchg %x, {{.*}} release monotonic
  omp.atomic.update memory_order(release) %x : !llvm.ptr {
  ^bb0(%old: f32):
    %difference = llvm.fsub %f, %old : f32
    omp.yield(%difference : f32)
  }

  // CHECK:      llvm.call @__kmpc_critical
  // CHECK-NEXT: llvm.store %wide, %x
  // CHECK-NEXT: llvm.call @__kmpc_end_critical
  omp.atomic.write %x = %wide : !llvm.ptr, i128

  // CHECK: llvm.fence seq_cst
  omp.flush
  llvm.return
}

// A critical section also excludes those of its name in objects from Flang or Clang.
// CHECK-LABEL: @named
// CHECK: llvm.mlir.global common @".gomp_critical_user_queue.var"
omp.critical.declare @queue
llvm.func @named() {
  omp.critical(@queue) {
    omp.terminator
  }
  llvm.return
}
