// `scf.parallel` as MLIR prints it: a loop of two dimensions, then one with two reductions.
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.mlir.global internal constant @format("sum %.1f, largest %.1f\0A\00")

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c9 = arith.constant 9 : index
  %half = arith.constant 0.5 : f64
  %table = memref.alloc(%c9) : memref<?x5xf64>
  scf.parallel (%i, %j) = (%c0, %c0) to (%c9, %c5) step (%c1, %c1) {
    %product = arith.muli %i, %j : index
    %integer = arith.index_cast %product : index to i64
    %real = arith.sitofp %integer : i64 to f64
    memref.store %real, %table[%i, %j] : memref<?x5xf64>
    scf.reduce
  }
  %sum, %largest = scf.parallel (%i, %j) = (%c0, %c0) to (%c9, %c5) step (%c1, %c1) init (%half, %half) -> (f64, f64) {
    %element = memref.load %table[%i, %j] : memref<?x5xf64>
    scf.reduce(%element, %element : f64, f64) {
    ^bb0(%lhs: f64, %rhs: f64):
      %both = arith.addf %lhs, %rhs : f64
      scf.reduce.return %both : f64
    }, {
    ^bb0(%lhs: f64, %rhs: f64):
      %is_greater = arith.cmpf ogt, %lhs, %rhs : f64
      %greater = arith.select %is_greater, %lhs, %rhs : f64
      scf.reduce.return %greater : f64
    }
  }
  memref.dealloc %table : memref<?x5xf64>
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %printed = llvm.call @printf(%format, %sum, %largest) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, f64, f64) -> i32
  %status = arith.constant 0 : i32
  func.return %status : i32
}
