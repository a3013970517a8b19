// RUN: xdsl-opt %s -p omp-classify-kernels | filecheck %s

// CHECK-LABEL: @by_copy
func.func @by_copy(%n: !fir.ref<i32>) {
  %map = omp.map.info var_ptr(%n : !fir.ref<i32>, i32) map_clauses(implicit) capture(ByCopy) -> !fir.ref<i32>
  // CHECK: %loaded = fir.load %n
  // CHECK-NEXT: %twice = arith.addi %loaded, %loaded
  // CHECK-NEXT: omp.target kernel_type(generic) host_eval(%twice -> [[COUNT:%\w+]] : i32)
  omp.target map_entries(%map -> %copy : !fir.ref<i32>) {
    %loaded = fir.load %copy : !fir.ref<i32>
    %twice = arith.addi %loaded, %loaded : i32
    // CHECK-NEXT: omp.teams num_teams( to [[COUNT]] : i32)
    omp.teams num_teams(to %twice : i32) {
      omp.terminator
    }
    omp.terminator
  }
  return
}

// The device may hold an `n` already, with another value. Only `always` refreshes it.
// CHECK-LABEL: @mapped
func.func @mapped(%n: !fir.ref<i32>, %t: !fir.ref<i32>) {
  %stale = omp.map.info var_ptr(%n : !fir.ref<i32>, i32) map_clauses(to) capture(ByRef) -> !fir.ref<i32>
  %fresh = omp.map.info var_ptr(%t : !fir.ref<i32>, i32) map_clauses(always, to) capture(ByRef) -> !fir.ref<i32>
  // CHECK: %threads = fir.load %t
  // CHECK-NEXT: omp.target kernel_type(spmd) host_eval(%threads -> [[THREADS:%\w+]] : i32)
  omp.target map_entries(%stale -> %device_n, %fresh -> %device_t : !fir.ref<i32>, !fir.ref<i32>) {
    %one = arith.constant 1 : i32
    %last = fir.load %device_n : !fir.ref<i32>
    %threads = fir.load %device_t : !fir.ref<i32>
    // CHECK: omp.parallel num_threads([[THREADS]] : i32)
    omp.parallel num_threads(%threads : i32) {
      omp.wsloop {
        // CHECK: = (%one) to (%last) step (%one)
        omp.loop_nest (%i) : i32 = (%one) to (%last) step (%one) {
          omp.yield
        }
      }
      omp.terminator
    }
    omp.terminator
  }
  return
}

// CHECK-LABEL: @changed_on_the_device
func.func @changed_on_the_device(%n: !fir.ref<i32>) {
  %map = omp.map.info var_ptr(%n : !fir.ref<i32>, i32) map_clauses(implicit) capture(ByCopy) -> !fir.ref<i32>
  // CHECK: omp.target kernel_type(generic) map_entries
  omp.target map_entries(%map -> %copy : !fir.ref<i32>) {
    %two = arith.constant 2 : i32
    fir.store %two to %copy : !fir.ref<i32>
    %count = fir.load %copy : !fir.ref<i32>
    // CHECK: omp.parallel num_threads(%count : i32)
    omp.parallel num_threads(%count : i32) {
      omp.terminator
    }
    omp.terminator
  }
  return
}
