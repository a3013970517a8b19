// Memrefs of static and dynamic shape, viewed, reshaped, copied and shared with OpenMP.

"memref.global"() <{sym_name = "primes", sym_visibility = "private", type = memref<2x3xi32>, initial_value = dense<[[2, 3, 5], [7, 11, 13]]> : tensor<2x3xi32>, constant}> : () -> ()

func.func @show(%row: memref<?xi32, strided<[?], offset: ?>>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = "memref.dim"(%row, %c0) : (memref<?xi32, strided<[?], offset: ?>>, index) -> index
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %row[%i] : memref<?xi32, strided<[?], offset: ?>>
    printf.print_format "[{}]", %x : i32
  }
  printf.print_format "\n"
  return
}

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %primes = memref.get_global @primes : memref<2x3xi32>
  %heap = memref.alloc(%c2, %c3) : memref<?x?xi32>
  %source = "memref.cast"(%primes) : (memref<2x3xi32>) -> memref<?x?xi32>
  "memref.copy"(%source, %heap) : (memref<?x?xi32>, memref<?x?xi32>) -> ()

  omp.parallel {
    omp.wsloop {
      omp.loop_nest (%j) : index = (%c0) to (%c3) step (%c1) {
        %above = memref.load %heap[%c0, %j] : memref<?x?xi32>
        %below = memref.load %heap[%c1, %j] : memref<?x?xi32>
        %product = arith.muli %above, %below : i32
        memref.store %product, %heap[%c1, %j] : memref<?x?xi32>
        omp.yield
      }
    }
    omp.terminator
  }

  %column = memref.subview %heap[0, 2] [%c2, 1] [1, 1] : memref<?x?xi32> to memref<?xi32, strided<[?], offset: 2>>
  %any = "memref.cast"(%column) : (memref<?xi32, strided<[?], offset: 2>>) -> memref<?xi32, strided<[?], offset: ?>>
  func.call @show(%any) : (memref<?xi32, strided<[?], offset: ?>>) -> ()

  %flat = memref.collapse_shape %heap [[0, 1]] : memref<?x?xi32> into memref<?xi32>
  %odd = memref.subview %flat[%c1] [%c3] [%c2] : memref<?xi32> to memref<?xi32, strided<[?], offset: ?>>
  func.call @show(%odd) : (memref<?xi32, strided<[?], offset: ?>>) -> ()
  memref.dealloc %heap : memref<?x?xi32>

  %cell = memref.alloca() : memref<i32>
  %map = omp.map.info var_ptr(%cell : memref<i32>, i32) map_clauses(from) capture(ByRef) -> memref<i32>
  omp.target map_entries(%map -> %there : memref<i32>) {
    %answer = arith.constant 42 : i32
    memref.store %answer, %there[] : memref<i32>
    omp.terminator
  }
  %result = memref.load %cell[] : memref<i32>
  "vector.print"(%result) : (i32) -> ()

  %status = arith.constant 0 : i32
  return %status : i32
}
