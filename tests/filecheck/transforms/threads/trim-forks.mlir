// RUN: xdsl-opt %s -p omp-trim-forks | filecheck %s

llvm.func @one_fork(%n: i32) {
  omp.teams {
    omp.parallel {
      omp.distribute {
        omp.wsloop {
          omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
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
// CHECK-LABEL: @one_fork
// CHECK-NOT:  omp.teams
// CHECK:      omp.parallel num_threads(%{{.*}} : i32) {
// CHECK-NEXT:   omp.wsloop nowait {

// The league is asked for, and the first barrier orders the two loops.
llvm.func @kept(%n: i32) {
  omp.teams num_teams( to %n : i32) {
    omp.parallel {
      omp.wsloop {
        omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
          omp.yield
        }
      }
      omp.wsloop {
        omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
          omp.yield
        }
      }
      omp.terminator
    }
    omp.terminator
  }
  llvm.return
}
// CHECK-LABEL: @kept
// CHECK-NEXT: omp.teams
// CHECK-NEXT:   omp.parallel {
// CHECK-NEXT:     omp.wsloop {
