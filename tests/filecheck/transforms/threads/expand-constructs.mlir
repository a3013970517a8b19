// RUN: xdsl-opt %s -p omp-expand-constructs | filecheck %s

llvm.func @use(!llvm.ptr)
llvm.func @visit(i32)

omp.declare_reduction @sum : i32 init {
^bb0(%original: i32):
  %zero = llvm.mlir.constant(0 : i32) : i32
  omp.yield(%zero : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  %both = llvm.add %a, %b : i32
  omp.yield(%both : i32)
}

llvm.func @sections(%x: !llvm.ptr, %y: !llvm.ptr) {
  omp.sections nowait {
    omp.section {
      llvm.call @use(%x) : (!llvm.ptr) -> ()
      omp.terminator
    }
    omp.section {
      llvm.call @use(%y) : (!llvm.ptr) -> ()
      omp.terminator
    }
    omp.terminator
  }
  llvm.return
}
// CHECK-LABEL: @sections
// CHECK:      omp.wsloop nowait schedule(static =
// CHECK-NEXT:   omp.loop_nest (%[[NUMBER:\w+]])
// CHECK:          llvm.icmp "eq" %[[NUMBER]]
// CHECK:          llvm.call @use(%x)
// CHECK:          llvm.icmp "eq" %[[NUMBER]]
// CHECK:          llvm.call @use(%y)

llvm.func @taskloop(%total: !llvm.ptr, %n: i32) {
  omp.taskloop num_tasks(%n : i32) untied reduction(@sum %total -> %own : !llvm.ptr) {
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
      llvm.call @use(%own) : (!llvm.ptr) -> ()
      omp.yield
    }
  }
  llvm.return
}
// CHECK-LABEL: @taskloop
// CHECK:     omp.taskgroup task_reduction(@sum %total
// CHECK:       omp.task untied in_reduction(@sum %total -> %[[OWN:\w+]]
// CHECK-NOT:     omp.loop_nest
// CHECK:         llvm.call @use(%[[OWN]])

llvm.func @linear(%k: !llvm.ptr, %n: i32) {
  omp.wsloop linear(%k = %n : !llvm.ptr) {
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
      llvm.call @use(%k) : (!llvm.ptr) -> ()
      omp.yield
    }
  } {linear_var_types = [i32]}
  llvm.return
}
// CHECK-LABEL: @linear
// CHECK:      %[[START:\w+]] = llvm.load %k
// CHECK-NEXT: omp.barrier
// CHECK-NEXT: omp.wsloop {
// CHECK:        %[[VALUE:\w+]] = llvm.add %[[START]]
// CHECK-NEXT:   llvm.store %[[VALUE]], %[[OWN:\w+]]
// CHECK-NEXT:   llvm.call @use(%[[OWN]])
// CHECK-NEXT:   omp.lastprivate {
// CHECK:          llvm.store %{{.*}}, %k

llvm.func @scan(%prefix: !llvm.ptr, %n: i32) {
  omp.simd reduction(mod: inscan, @sum %prefix -> %own : !llvm.ptr) {
    omp.loop_nest (%index) : i32 = (%n) to (%n) step (%n) {
      llvm.store %index, %own : i32, !llvm.ptr
      omp.scan inclusive(%own : !llvm.ptr)
      llvm.call @use(%own) : (!llvm.ptr) -> ()
      omp.yield
    }
  }
  llvm.return
}
// CHECK-LABEL: @scan
// CHECK:      omp.simd {
// CHECK:        llvm.store %index, %[[OWN:\w+]]
// CHECK:        llvm.store %both{{\w*}}, %prefix
// CHECK-NEXT:   %[[TOTAL:\w+]] = llvm.load %prefix
// CHECK-NEXT:   llvm.store %[[TOTAL]], %[[OWN]]
// CHECK-NEXT:   llvm.call @use(%[[OWN]])

llvm.func @tile(%trips: i32, %size: i32) {
  %loop = omp.new_cli
  omp.canonical_loop(%loop) %i : i32 in range(%trips) {
    llvm.call @visit(%i) : (i32) -> ()
    omp.terminator
  }
  omp.tile <- (%loop) sizes(%size : i32)
  llvm.return
}
// CHECK-LABEL: @tile
// CHECK-NOT:  omp.
// CHECK:      llvm.udiv %trips, %size
// CHECK:      %[[START:\w+]] = llvm.mul %{{.*}}, %size
// CHECK:      %[[INDEX:\w+]] = llvm.add %[[START]]
// CHECK-NEXT: llvm.call @visit(%[[INDEX]])
// CHECK-NOT:  omp.

// CHECK-LABEL: @unroll
llvm.func @unroll(%trips: i32) {
  %loop = omp.new_cli
  // CHECK-NOT: omp.
  // CHECK:     llvm.call @visit(
  // CHECK-NOT: omp.
  omp.canonical_loop(%loop) %i : i32 in range(%trips) {
    llvm.call @visit(%i) : (i32) -> ()
    omp.terminator
  }
  omp.unroll_heuristic(%loop)
  llvm.return
}

// CHECK-LABEL: @one_thread
llvm.func @one_thread(%n: i32) {
  // CHECK-NEXT: omp.masked {
  omp.master {
    omp.terminator
  }
  // CHECK:     omp.single nowait {
  // CHECK-NOT: omp.loop_nest
  // CHECK:     llvm.call @visit(
  omp.workshare nowait {
    omp.workshare.loop_wrapper {
      omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
        llvm.call @visit(%i) : (i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  // CHECK:      omp.teams {
  // CHECK-NEXT:   llvm.call @omp_get_team_num()
  omp.teams {
    omp.workdistribute {
      llvm.call @visit(%n) : (i32) -> ()
      omp.terminator
    }
    omp.terminator
  }
  llvm.return
}

llvm.mlir.global internal @counter(0 : i32) : i32

// CHECK-LABEL: @threadprivate_in_task
llvm.func @threadprivate_in_task() {
  %global = llvm.mlir.addressof @counter : !llvm.ptr
  %creators = omp.threadprivate %global : !llvm.ptr -> !llvm.ptr
  // CHECK:      omp.task {
  // CHECK-NEXT:   %[[OWN:\w+]] = omp.threadprivate
  // CHECK-NEXT:   llvm.call @use(%[[OWN]])
  omp.task {
    llvm.call @use(%creators) : (!llvm.ptr) -> ()
    omp.terminator
  }
  llvm.return
}
