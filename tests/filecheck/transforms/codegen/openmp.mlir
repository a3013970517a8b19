// RUN: xdsl-opt %s -p fir-to-llvm | filecheck %s
// RUN: xdsl-opt %s -p fir-to-llvm,fir-prune,fir-to-llvm | filecheck %s

// CHECK: omp.private {type = private} @flag : i32
omp.private {type = private} @flag : !fir.logical<4>

// CHECK-LABEL: @directives
func.func @directives(%a: !fir.ref<!fir.array<?xf32>>, %f: !fir.ref<!fir.logical<4>>, %n: index) {
  %c1 = arith.constant 1 : index
  // CHECK: omp.map.info var_ptr(%{{\w+}} : !llvm.ptr, f32)
  %map = omp.map.info var_ptr(%a : !fir.ref<!fir.array<?xf32>>, !fir.array<?xf32>) map_clauses(to) capture(ByRef) -> !fir.ref<!fir.array<?xf32>>
  omp.target_enter_data map_entries(%map : !fir.ref<!fir.array<?xf32>>)
  // A region has its own constants, and a wrapper holds nothing but its loop.
  // CHECK: omp.parallel
  // CHECK-NEXT: [[ONE:%\w+]] = llvm.mlir.constant(1{{( : i64)?}})
  // CHECK-NEXT: omp.wsloop
  // CHECK-NEXT: omp.loop_nest (%{{\w+}}) : i64 = ([[ONE]])
  omp.parallel private(@flag %f -> %mine : !fir.ref<!fir.logical<4>>) {
    omp.wsloop {
      omp.loop_nest (%i) : index = (%c1) to (%n) step (%c1) {
        // CHECK: llvm.alloca %{{\w+}} x i32
        // CHECK-NEXT: [[TOP:%\w+]] = llvm.call_intrinsic "llvm.stacksave"
        // CHECK-NEXT: llvm.alloca %{{\w+}} x f32
        %automatic = fir.alloca !fir.array<?xf32>, %i
        %fixed = fir.alloca i32
        // CHECK-NEXT: llvm.call_intrinsic "llvm.stackrestore"([[TOP]])
        // CHECK-NEXT: omp.yield
        omp.yield
      }
    }
    omp.terminator
  }
  return
}

// A task may outlive its creator's descriptors, so it takes their contents along.
// CHECK-LABEL: @deferred
func.func @deferred(%box: !fir.box<!fir.array<?xf32>>) {
  // CHECK:      %[[CONTENTS:\w+]] = llvm.load %{{\w+}} : !llvm.ptr -> !llvm.struct
  // CHECK-NEXT: omp.task
  omp.task {
    // CHECK:      llvm.store %[[CONTENTS]], %[[OWN:\w+]]
    // CHECK-NEXT: llvm.select %{{\w+}}, %[[OWN]]
    fir.call @deferred(%box) : (!fir.box<!fir.array<?xf32>>) -> ()
    omp.terminator
  }
  return
}
