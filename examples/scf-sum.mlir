// No Fortran and no `omp`: xDSL's own pass makes the first loop parallel.
//
//   xomp run -p convert-scf-to-openmp scf-sum.mlir

llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.mlir.global internal constant @format("sum of squares %ld\0A\00")

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1000 : index
  %zero = arith.constant 0 : i64
  %squares = memref.alloc() : memref<1000xi64>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %x = arith.index_cast %i : index to i64
    %square = arith.muli %x, %x : i64
    memref.store %square, %squares[%i] : memref<1000xi64>
  }
  %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%zero) -> i64 {
    %square = memref.load %squares[%i] : memref<1000xi64>
    scf.reduce(%square : i64) {
    ^bb0(%lhs: i64, %rhs: i64):
      %both = arith.addi %lhs, %rhs : i64
      scf.reduce.return %both : i64
    }
  }
  memref.dealloc %squares : memref<1000xi64>
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %printed = llvm.call @printf(%format, %sum) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  %status = arith.constant 0 : i32
  func.return %status : i32
}
