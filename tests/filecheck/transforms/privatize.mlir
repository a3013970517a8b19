// RUN: xdsl-opt %s --split-input-file -p omp-privatize | filecheck %s

llvm.func @acquire(!llvm.ptr, !llvm.ptr)
llvm.func @assign(!llvm.ptr, !llvm.ptr)
llvm.func @release(!llvm.ptr)
llvm.func @use(!llvm.ptr)

// CHECK-NOT: omp.private
omp.private {type = private} @scratch : i32
omp.private {type = firstprivate} @scalar : i32 copy {
^bb0(%mold: !llvm.ptr, %copy: !llvm.ptr):
  %value = llvm.load %mold : !llvm.ptr -> i32
  llvm.store %value, %copy : i32, !llvm.ptr
  omp.yield(%copy : !llvm.ptr)
}
omp.private {type = firstprivate} @managed : i64 init {
^bb0(%mold: !llvm.ptr, %copy: !llvm.ptr):
  llvm.call @acquire(%mold, %copy) : (!llvm.ptr, !llvm.ptr) -> ()
  omp.yield(%copy : !llvm.ptr)
} copy {
^bb0(%mold: !llvm.ptr, %copy: !llvm.ptr):
  llvm.call @assign(%mold, %copy) : (!llvm.ptr, !llvm.ptr) -> ()
  omp.yield(%copy : !llvm.ptr)
} dealloc {
^bb0(%copy: !llvm.ptr):
  llvm.call @release(%copy) : (!llvm.ptr) -> ()
  omp.yield
}

llvm.func @parallel(%x: !llvm.ptr) {
  omp.parallel private(@managed %x -> %own : !llvm.ptr) {
    llvm.call @use(%own) : (!llvm.ptr) -> ()
    omp.terminator
  }
  llvm.return
}
// CHECK-LABEL: @parallel
// CHECK:      omp.parallel {
// CHECK:        %[[OWN:\w+]] = llvm.alloca {{.*}} x i64
// CHECK-NEXT:   llvm.call @acquire(%x, %[[OWN]])
// CHECK-NEXT:   llvm.call @assign(%x, %[[OWN]])
// CHECK-NEXT:   llvm.call @use(%[[OWN]])
// CHECK-NEXT:   llvm.call @release(%[[OWN]])
// CHECK-NEXT:   omp.terminator

// A loop's copies are made once, and destroyed before its barrier.
llvm.func @wsloop(%shared: !llvm.ptr, %n: i32) {
  omp.wsloop private(@managed %shared -> %own : !llvm.ptr) private_barrier {
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
      llvm.call @use(%own) : (!llvm.ptr) -> ()
      omp.yield
    }
  }
  llvm.return
}
// CHECK-LABEL: @wsloop
// CHECK:      llvm.call @assign
// CHECK-NEXT: omp.barrier
// CHECK-NEXT: omp.wsloop nowait {
// CHECK:      llvm.call @release
// CHECK-NEXT: omp.barrier

llvm.func @distribute_simd(%outer: !llvm.ptr, %inner: !llvm.ptr, %n: i32) {
  omp.distribute private(@managed %outer -> %team : !llvm.ptr) {
    omp.simd private(@scratch %inner -> %lane : !llvm.ptr) {
      omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
        llvm.call @assign(%team, %lane) : (!llvm.ptr, !llvm.ptr) -> ()
        omp.yield
      }
    } {omp.composite}
  } {omp.composite}
  llvm.return
}
// CHECK-LABEL: @distribute_simd
// CHECK:      %[[TEAM:\w+]] = llvm.alloca {{.*}} x i64
// CHECK:      %[[LANE:\w+]] = llvm.alloca {{.*}} x i32
// CHECK:      omp.distribute {
// CHECK-NEXT:   omp.simd {
// CHECK:          llvm.call @assign(%[[TEAM]], %[[LANE]])
// CHECK:      llvm.call @release(%[[TEAM]])
// CHECK-NEXT: llvm.return

// A task's copies are made before it is deferred: a scalar by value, others in its context.
llvm.func @task(%count: !llvm.ptr, %array: !llvm.ptr) {
  omp.task private(@scalar %count -> %a, @managed %array -> %b : !llvm.ptr, !llvm.ptr) {
    llvm.call @use(%a) : (!llvm.ptr) -> ()
    omp.terminator
  }
  llvm.return
}
// CHECK-LABEL: @task
// CHECK:      llvm.load %count
// CHECK:      %[[VALUE:\w+]] = llvm.load
// CHECK:      %[[CONTEXT:\w+]] = llvm.call @malloc
// CHECK-NEXT: llvm.call @acquire(%array, %[[CONTEXT]])
// CHECK-NEXT: llvm.call @assign(%array, %[[CONTEXT]])
// CHECK-NEXT: omp.task {
// CHECK:        llvm.store %[[VALUE]], %[[A:\w+]]
// CHECK-NEXT:   llvm.call @use(%[[A]])
// CHECK-NEXT:   llvm.call @release(%[[CONTEXT]])
// CHECK-NEXT:   llvm.call @free(%[[CONTEXT]])

// A kernel's mold is the argument of the map that goes with it.
llvm.func @target(%host: !llvm.ptr) {
  %map = omp.map.info var_ptr(%host : !llvm.ptr, i32) map_clauses(to) capture(ByCopy) -> !llvm.ptr
  omp.target map_entries(%map -> %mapped : !llvm.ptr) private(@scalar %host -> %own [map_idx=0] : !llvm.ptr) {
    llvm.call @use(%own) : (!llvm.ptr) -> ()
    omp.terminator
  }
  llvm.return
}
// CHECK-LABEL: @target
// CHECK:      omp.target map_entries(%map -> %mapped : !llvm.ptr) {
// CHECK:        llvm.load %mapped

// -----

// On FIR, the storage is cast to the variable's type.
omp.private {type = private} @index : i32

func.func @fir(%x: !fir.ref<i32>, %value: i32) {
  omp.parallel private(@index %x -> %own : !fir.ref<i32>) {
    fir.store %value to %own : !fir.ref<i32>
    omp.terminator
  }
  return
}
// CHECK-LABEL: @fir
// CHECK:      %[[STORAGE:\w+]] = llvm.alloca {{.*}} x i32
// CHECK-NEXT: %[[OWN:\w+]] = builtin.unrealized_conversion_cast %[[STORAGE]] : !llvm.ptr to !fir.ref<i32>
// CHECK-NEXT: fir.store %value to %[[OWN]]
