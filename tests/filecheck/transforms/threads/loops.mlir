// RUN: xdsl-opt %s -p omp-to-libomp | filecheck %s

llvm.func @visit(i32, i32)

// A static schedule needs no runtime, and a row of a collapsed nest no division.
llvm.func @static(%last: !llvm.ptr, %n: i32) {
  %one = llvm.mlir.constant(1 : i32) : i32
  omp.wsloop {
    omp.loop_nest (%j, %i) : i32 = (%one, %one) to (%n, %n) inclusive step (%one, %one) collapse(2) {
      llvm.call @visit(%j, %i) : (i32, i32) -> ()
      omp.lastprivate {
        llvm.store %i, %last : i32, !llvm.ptr
        omp.terminator
      }
      omp.yield
    }
  }
  llvm.return
}
// CHECK-LABEL: @static
// CHECK-NOT:  __kmpc
// CHECK:      llvm.call @omp_get_thread_num
// CHECK-NOT:  __kmpc
// CHECK:      ^[[ROW:\w+]](%[[I:\w+]]: i32, %[[LEFT:\w+]]: i64):
// CHECK-NEXT:   llvm.call @visit(%{{.*}}, %[[I]])
// CHECK-NOT:    {{div|rem|store}}
// CHECK:        llvm.add %[[I]], %one overflow<nsw>
// CHECK-NEXT:   llvm.cond_br %{{.*}}, ^[[ROW]]
// CHECK:      llvm.store %[[I]], %last
// CHECK:      llvm.call @__kmpc_barrier

llvm.func @ordered(%n: i32) {
  omp.wsloop nowait ordered(0) schedule(dynamic) {
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
      omp.ordered.region {
        llvm.call @visit(%i, %i) : (i32, i32) -> ()
        omp.terminator
      }
      omp.yield
    }
  }
  llvm.return
}
// CHECK-LABEL: @ordered
// CHECK:      %[[ORDERED_DYNAMIC:\w+]] = llvm.mlir.constant(67 : i32)
// CHECK:      llvm.call @__kmpc_dispatch_init_8({{.*}}, %[[ORDERED_DYNAMIC]],
// CHECK:      llvm.call @__kmpc_dispatch_next_8
// CHECK:      llvm.call @__kmpc_ordered
// CHECK-NEXT: llvm.call @visit
// CHECK-NEXT: llvm.call @__kmpc_end_ordered
// CHECK-NEXT: llvm.call @__kmpc_dispatch_fini_8
// CHECK-NOT:  __kmpc_barrier
// CHECK:      llvm.return

// Copying out stays in the loop if it needs what the body computes.
llvm.func @in_place(%out: !llvm.ptr, %n: i32) {
  omp.simd {
    omp.loop_nest (%k) : i32 = (%n) to (%n) step (%n) {
      %square = llvm.mul %k, %k : i32
      omp.lastprivate {
        llvm.store %square, %out : i32, !llvm.ptr
        omp.terminator
      }
      omp.yield
    }
  }
  llvm.return
}
// CHECK-LABEL: @in_place
// CHECK:      ^[[BODY:\w+]]({{.*}}: i32, {{.*}}: i64):
// CHECK:        llvm.icmp "eq"
// CHECK:        llvm.store %square, %out
// CHECK:        llvm.cond_br %{{.*}}, ^[[BODY]]
