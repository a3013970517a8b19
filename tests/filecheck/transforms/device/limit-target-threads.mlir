// RUN: xdsl-opt %s -p omp-limit-target-threads | filecheck %s

llvm.func @limited(%n: i32) {
  // CHECK: omp.target host_eval(%n -> [[N:%\w+]] : i32) {
  // CHECK-NEXT: omp.teams thread_limit([[N]] : i32) {
  omp.target thread_limit(%n : i32) {
    omp.teams {
      omp.terminator
    }
    omp.terminator
  }
  // CHECK: omp.target host_eval(%n -> [[N:%\w+]] : i32) {
  // CHECK-NEXT: [[ONE:%\w+]] = llvm.mlir.constant(1 : i32)
  // CHECK-NEXT: omp.teams num_teams({{ ?}}to [[ONE]] : i32) thread_limit([[N]] : i32) {
  // CHECK-NEXT: omp.parallel
  omp.target thread_limit(%n : i32) {
    omp.parallel {
      omp.terminator
    }
    omp.terminator
  }
  llvm.return
}
