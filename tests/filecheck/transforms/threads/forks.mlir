// RUN: xdsl-opt %s --split-input-file -p omp-to-libomp | filecheck %s

omp.declare_reduction @sum : i32 init {
^bb0(%original: i32):
  %zero = llvm.mlir.constant(0 : i32) : i32
  omp.yield(%zero : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  %both = llvm.add %a, %b : i32
  omp.yield(%both : i32)
}

llvm.func @parallel(%x: !llvm.ptr, %n: i32) {
  %seven = llvm.mlir.constant(7 : i32) : i32
  omp.parallel num_threads(%n : i32) reduction(@sum %x -> %own : !llvm.ptr) {
    llvm.store %seven, %own : i32, !llvm.ptr
    omp.terminator
  }
  llvm.return
}
// Only %x is captured; the constant is made again.
// CHECK-NOT:   omp.declare_reduction
// CHECK-LABEL: @parallel(
// CHECK:      %[[FRAME:\w+]] = llvm.alloca {{.*}} x !llvm.struct<({{(!llvm.)?}}ptr)>
// CHECK:      llvm.call @__kmpc_push_num_threads({{.*}}, %n)
// CHECK:      llvm.store %x, %[[FRAME]]
// CHECK:      llvm.call @__kmpc_fork_call({{.*}}, %[[FRAME]])
// CHECK-LABEL: llvm.func internal @parallel.parallel(
// CHECK:      %[[X:\w+]] = llvm.load {{.*}} -> !llvm.ptr
// CHECK:      llvm.mlir.constant(7 : i32)
// CHECK:      llvm.call @__kmpc_critical(
// CHECK:      llvm.store %both, %[[X]]
// CHECK-NEXT: llvm.call @__kmpc_end_critical(

// -----

llvm.func @teams(%n: i32) {
  omp.teams num_teams( to %n : i32) {
    omp.terminator
  }
  llvm.return
}
// CHECK-LABEL: @teams(
// CHECK:     llvm.mlir.addressof @teams.teams
// CHECK:     llvm.call @xomp.league.run(
// CHECK-NOT: kmp_set_defaults

// -----

llvm.func @elsewhere()
llvm.func @omp_get_team_num() -> i32

// Code from another compiler asks libomp, which must then have a thread for each team.
llvm.func @open(%n: i32) {
  omp.teams num_teams( to %n : i32) {
    %team = llvm.call @omp_get_team_num() : () -> i32
    llvm.call @elsewhere() : () -> ()
    omp.terminator
  }
  llvm.return
}
// CHECK-LABEL: llvm.func @open(
// CHECK:       llvm.call @kmp_set_defaults(
// CHECK-LABEL: llvm.func internal @open.teams(
// CHECK:       llvm.call @xomp.league.omp_get_team_num(
