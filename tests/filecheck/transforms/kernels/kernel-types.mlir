// RUN: xdsl-opt %s -p omp-classify-kernels | filecheck %s --check-prefixes=CHECK,PLAIN
// RUN: xdsl-opt %s -p 'omp-classify-kernels{oversubscribed=true}' | filecheck %s --check-prefixes=CHECK,OVER

func.func private @work()

// CHECK-LABEL: @teams_distribute_parallel_do
func.func @teams_distribute_parallel_do(%n: i32) {
  // PLAIN: omp.target kernel_type(spmd)
  // OVER: omp.target kernel_type(spmd_no_loop)
  omp.target host_eval(%n -> %m : i32) {
    omp.teams {
      omp.parallel {
        omp.distribute {
          omp.wsloop {
            omp.loop_nest (%i) : i32 = (%m) to (%m) step (%m) {
              func.call @work() : () -> ()
              omp.yield
            }
          } {omp.composite}
        } {omp.composite}
        omp.terminator
      } {omp.composite}
      omp.terminator
    }
    omp.terminator
  }
  return
}

// With a fixed number of teams, there may be more iterations than threads.
// CHECK-LABEL: @teams_loop_with_num_teams
func.func @teams_loop_with_num_teams(%n: i32) {
  // CHECK: omp.target kernel_type(spmd)
  omp.target host_eval(%n -> %m : i32) {
    omp.teams num_teams(to %m : i32) {
      omp.loop {
        omp.loop_nest (%i) : i32 = (%m) to (%m) step (%m) {
          omp.yield
        }
      }
      omp.terminator
    }
    omp.terminator
  }
  return
}

// CHECK-LABEL: @statement_between_directives
func.func @statement_between_directives(%n: i32) {
  // CHECK: omp.target kernel_type(generic)
  omp.target host_eval(%n -> %m : i32) {
    omp.teams {
      func.call @work() : () -> ()
      omp.loop {
        omp.loop_nest (%i) : i32 = (%m) to (%m) step (%m) {
          omp.yield
        }
      }
      omp.terminator
    }
    omp.terminator
  }
  return
}

// Every thread of an SPMD kernel would count for itself.
// CHECK-LABEL: @counter_of_the_team
func.func @counter_of_the_team(%n: i32) {
  // CHECK: omp.target kernel_type(generic)
  omp.target host_eval(%n -> %m : i32) {
    %counter = fir.alloca i32
    omp.parallel {
      omp.wsloop {
        omp.loop_nest (%i) : i32 = (%m) to (%m) step (%m) {
          omp.atomic.write %counter = %i : !fir.ref<i32>, i32
          omp.yield
        }
      }
      omp.terminator
    }
    omp.terminator
  }
  return
}

// CHECK-LABEL: @bare
func.func @bare() {
  // CHECK: omp.target kernel_type(bare) ompx_bare host_eval(%{{.*}} -> [[TEAMS:%\w+]] : i32)
  omp.target ompx_bare {
    %four = arith.constant 4 : i32
    // CHECK-NEXT: omp.teams num_teams( to [[TEAMS]] : i32)
    omp.teams num_teams(to %four : i32) {
      func.call @work() : () -> ()
      omp.terminator
    }
    omp.terminator
  }
  return
}

// CHECK-LABEL: @already_classified
func.func @already_classified() {
  // CHECK: omp.target kernel_type(spmd) {
  omp.target kernel_type(spmd) {
    omp.terminator
  }
  return
}
