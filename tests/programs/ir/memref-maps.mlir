// Memrefs of static and of dynamic shape are mapped, whole and by section.
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.mlir.global internal constant @format("%d %d %d\0A\00")

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %five = arith.constant 5 : i32
  %zero = arith.constant 0 : i32
  %fixed = memref.alloca() : memref<2x3xi32>
  %sized = memref.alloc(%c3) : memref<?xi32>
  memref.store %five, %fixed[%c1, %c2] : memref<2x3xi32>
  memref.store %five, %sized[%c0] : memref<?xi32>
  memref.store %five, %sized[%c2] : memref<?xi32>
  %tail = omp.map.bounds lower_bound(%c1 : index) upper_bound(%c2 : index)
  %in = omp.map.info var_ptr(%fixed : memref<2x3xi32>, tensor<2x3xi32>) map_clauses(to) capture(ByRef) -> memref<2x3xi32> {name = "fixed"}
  %out = omp.map.info var_ptr(%sized : memref<?xi32>, i32) map_clauses(tofrom) capture(ByRef) bounds(%tail) -> memref<?xi32> {name = "sized"}
  omp.target map_entries(%in -> %a, %out -> %b : memref<2x3xi32>, memref<?xi32>) {
    %i = arith.constant 1 : index
    %j = arith.constant 2 : index
    %x = memref.load %a[%i, %j] : memref<2x3xi32>
    %y = memref.load %b[%j] : memref<?xi32>
    %product = arith.muli %x, %y : i32
    memref.store %product, %b[%j] : memref<?xi32>
    memref.store %product, %a[%i, %j] : memref<2x3xi32>
    omp.terminator
  }
  %0 = memref.load %fixed[%c1, %c2] : memref<2x3xi32>
  %1 = memref.load %sized[%c0] : memref<?xi32>
  %2 = memref.load %sized[%c2] : memref<?xi32>
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %3 = llvm.call @printf(%format, %0, %1, %2) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, i32, i32) -> i32
  memref.dealloc %sized : memref<?xi32>
  func.return %zero : i32
}
