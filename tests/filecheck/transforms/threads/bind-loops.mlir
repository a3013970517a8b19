// RUN: xdsl-opt %s -p omp-bind-loops | filecheck %s

func.func private @work()

// CHECK-LABEL: @in_parallel
func.func @in_parallel(%n: i32) {
  omp.parallel {
    // CHECK: omp.wsloop order(concurrent) {
    omp.loop order(concurrent) {
      omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
        // CHECK: omp.simd {
        omp.loop {
          omp.loop_nest (%j) : i32 = (%n) to (%n) step (%n) {
            omp.yield
          }
        }
        omp.yield
      }
    }
    omp.terminator
  }
  return
}

// CHECK-LABEL: @in_teams
func.func @in_teams(%n: i32) {
  omp.teams {
    // CHECK:      omp.parallel {
    // CHECK-NEXT:   omp.distribute {
    // CHECK-NEXT:     omp.wsloop {
    omp.loop {
      omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
        omp.yield
      }
    }
    // A call may fork for itself, so the team's threads are left for it.
    // CHECK:      omp.distribute {
    // CHECK-NEXT:   omp.loop_nest
    omp.loop bind(teams) {
      omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
        func.call @work() : () -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  return
}
