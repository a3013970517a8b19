// RUN: xdsl-opt %s -p 'convert-scf-to-openmp{schedule=dynamic},omp-adopt-xdsl-ops' | filecheck %s

func.func @fill(%a: memref<4x4xf32>, %x: f32, %zero: index, %one: index, %four: index) {
  // CHECK: omp.parallel {
  // CHECK-NEXT: omp.wsloop schedule(dynamic) {
  // CHECK-NEXT: omp.loop_nest ([[I:%\w+]], [[J:%\w+]]) : index = (%zero, %zero) to (%four, %four) step (%one, %one) collapse(2) {
  "scf.parallel"(%zero, %zero, %four, %four, %one, %one) <{operandSegmentSizes = array<i32: 2, 2, 2, 0>}> ({
  ^bb0(%i: index, %j: index):
    // CHECK: memref.store %x, %a{{\[}}[[I]], [[J]]]
    memref.store %x, %a[%i, %j] : memref<4x4xf32>
    scf.reduce
  }) : (index, index, index, index, index, index) -> ()
  return
}
