// RUN: xdsl-opt %s --split-input-file -p omp-to-gpu | xdsl-opt --split-input-file | filecheck %s

builtin.module {
  builtin.module @device attributes {xomp.device = "cuda"} {
    // CHECK-LABEL: llvm.func ptx_kernelcc @no_loop(
    llvm.func @no_loop(%hidden: !llvm.ptr, %a: !llvm.ptr, %n: i64) attributes {xomp.kernel = "spmd_no_loop"} {
      %one = llvm.mlir.constant(1 : i64) : i64
      // CHECK-NOT: omp.teams
      omp.teams {
        omp.parallel {
          // CHECK: ctaid.x
          // CHECK: sreg.tid.x
          // CHECK: llvm.icmp "slt"
          // CHECK-NEXT: llvm.cond_br
          omp.distribute {
            omp.wsloop {
              omp.loop_nest (%i) : i64 = (%one) to (%n) inclusive step (%one) {
                // CHECK: llvm.store {{.*}}, %a
                // CHECK-NOT: llvm.add
                // CHECK-NOT: barrier
                // CHECK: llvm.return
                llvm.store %i, %a : i64, !llvm.ptr
                omp.yield
              }
            } {omp.composite}
          } {omp.composite}
          omp.terminator
        } {omp.composite}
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
    // The last thread runs the kernel's code, and the others wait for a region.
    // CHECK-LABEL: llvm.func ptx_kernelcc @generic(
    // CHECK: llvm.call @generic.main(
    // CHECK: barrier.cta.red.or.all{{.*}}xomp.bystander
    // CHECK: llvm.call @generic.parallel()
    llvm.func @generic(%hidden: !llvm.ptr) attributes {xomp.kernel = "generic"} {
      // CHECK-LABEL: @meet.level0()
      // CHECK-NEXT: llvm.return
      llvm.call @meet() : () -> ()
      omp.parallel {
        // CHECK-LABEL: @meet.level1()
        // CHECK: barrier.cta.red.or.all
        llvm.call @meet() : () -> ()
        omp.terminator
      }
      llvm.return
    }
  }
}
