// RUN: xdsl-opt %s | filecheck %s
// RUN: xdsl-opt %s | fir-opt-22 --mlir-print-op-generic | filecheck %s --check-prefix=MLIR

// Flang maps an assumed-shape dummy by reference, but gives the region its box. The custom syntax
// cannot say so: the type is read from the uses, and the op is printed in the generic syntax.
func.func @assumed_shape(%descriptor: !fir.ref<!fir.box<!fir.array<?xf32>>>) {
  %map = omp.map.info var_ptr(%descriptor : !fir.ref<!fir.box<!fir.array<?xf32>>>, !fir.box<!fir.array<?xf32>>) map_clauses(always, to) capture(ByRef) -> !fir.ref<!fir.array<?xf32>>
  // CHECK: "omp.target"(%map)
  // CHECK-NEXT: (%a: !fir.box<!fir.array<?xf32>>):
  // MLIR: ^bb0(%{{arg[0-9]}}: !fir.box<!fir.array<?xf32>>):
  omp.target map_entries(%map -> %a : !fir.ref<!fir.array<?xf32>>) {
    // CHECK-NEXT: %data = fir.box_addr %a
    %data = fir.box_addr %a : (!fir.box<!fir.array<?xf32>>) -> !fir.ref<!fir.array<?xf32>>
    omp.terminator
  }
  return
}
