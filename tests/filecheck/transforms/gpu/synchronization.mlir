// RUN: xdsl-opt %s --split-input-file --verify-diagnostics -p omp-to-gpu | filecheck %s

builtin.module {
  builtin.module @device attributes {xomp.device = "cuda"} {
    llvm.func @omp_get_thread_num() -> i32
    // CHECK-LABEL: @kernel(
    llvm.func @kernel(%hidden: !llvm.ptr, %x: !llvm.ptr, %n: i32) attributes {xomp.kernel = "bare"} {
      // CHECK-NEXT: %[[THREAD:\w+]] = {{.*}}sreg.tid.x
      // CHECK-NEXT: llvm.store %[[THREAD]], %x
      %thread = llvm.call @omp_get_thread_num() : () -> i32
      llvm.store %thread, %x : i32, !llvm.ptr
      // CHECK: llvm.icmp "eq" %{{\w+}}, %n
      omp.masked filter(%n : i32) {
        omp.terminator
      }
      // CHECK-NOT: omp.single
      // CHECK: llvm.nvvm.barrier
      omp.single {
        omp.terminator
      }
      // CHECK: llvm.cmpxchg
      omp.critical {
        omp.terminator
      }
      // CHECK-NOT: omp.task
      // CHECK: llvm.store %n, %hidden
      omp.task {
        llvm.store %n, %hidden : i32, !llvm.ptr
        omp.terminator
      }
      llvm.return
    }
  }
}

// -----

builtin.module {
  builtin.module @device attributes {xomp.device = "cuda"} {
    llvm.func internal @meet() {
      omp.barrier
      llvm.return
    }
    llvm.func @kernel(%hidden: !llvm.ptr) attributes {xomp.kernel = "bare"} {
      // CHECK: a pointer to a procedure that uses OpenMP on a GPU
      %pointer = llvm.mlir.addressof @meet : !llvm.ptr
      llvm.store %pointer, %hidden : !llvm.ptr, !llvm.ptr
      llvm.return
    }
  }
}
