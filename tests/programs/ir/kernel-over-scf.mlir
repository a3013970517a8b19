// A kernel over func, arith, scf, cf and memref: it counts Collatz steps and reduces into a memref.
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.mlir.global internal constant @format("27 takes %ld steps, the most is %ld, the mean %.2f\0A\00")

omp.declare_reduction @max : i64 init {
^bb0(%original: i64):
  %zero = arith.constant 0 : i64
  omp.yield(%zero : i64)
} combiner {
^bb0(%lhs: i64, %rhs: i64):
  %greater = arith.maxsi %lhs, %rhs : i64
  omp.yield(%greater : i64)
}

func.func private @next(%n: i64) -> i64 {
  %c1 = arith.constant 1 : i64
  %c3 = arith.constant 3 : i64
  %is_odd = arith.trunci %n : i64 to i1
  cf.cond_br %is_odd, ^odd, ^even
^odd:
  %triple = arith.muli %n, %c3 : i64
  %up = arith.addi %triple, %c1 : i64
  cf.br ^done(%up : i64)
^even:
  %down = arith.shrui %n, %c1 : i64
  cf.br ^done(%down : i64)
^done(%result: i64):
  func.return %result : i64
}

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c26 = arith.constant 26 : index
  %c30 = arith.constant 30 : index
  %zero = arith.constant 0 : i64
  %steps = memref.alloc() : memref<30xi64>
  %most = memref.alloca() : memref<i64>
  memref.store %zero, %most[] : memref<i64>
  %steps_map = omp.map.info var_ptr(%steps : memref<30xi64>, tensor<30xi64>) map_clauses(from) capture(ByRef) -> memref<30xi64> {name = "steps"}
  %most_map = omp.map.info var_ptr(%most : memref<i64>, i64) map_clauses(tofrom) capture(ByRef) -> memref<i64> {name = "most"}
  omp.target map_entries(%steps_map -> %out, %most_map -> %greatest : memref<30xi64>, memref<i64>) {
    %from = arith.constant 0 : index
    %to = arith.constant 30 : index
    %by = arith.constant 1 : index
    omp.parallel {
      omp.wsloop reduction(@max %greatest -> %own : memref<i64>) {
        omp.loop_nest (%i) : index = (%from) to (%to) step (%by) {
          %none = arith.constant 0 : i64
          %one = arith.constant 1 : i64
          %position = arith.index_cast %i : index to i64
          %start = arith.addi %position, %one : i64
          %end, %count = scf.while (%n = %start, %k = %none) : (i64, i64) -> (i64, i64) {
            %goes_on = arith.cmpi ne, %n, %one : i64
            scf.condition(%goes_on) %n, %k : i64, i64
          } do {
          ^bb0(%n: i64, %k: i64):
            %later = func.call @next(%n) : (i64) -> i64
            %more = arith.addi %k, %one : i64
            scf.yield %later, %more : i64, i64
          }
          memref.store %count, %out[%i] : memref<30xi64>
          %best = memref.load %own[] : memref<i64>
          %is_better = arith.cmpi sgt, %count, %best : i64
          scf.if %is_better {
            memref.store %count, %own[] : memref<i64>
          }
          omp.yield
        }
      }
      omp.terminator
    }
    omp.terminator
  }
  %total = scf.for %i = %c0 to %c30 step %c1 iter_args(%so_far = %zero) -> (i64) {
    %count = memref.load %steps[%i] : memref<30xi64>
    %with = arith.addi %so_far, %count : i64
    scf.yield %with : i64
  }
  %real = arith.sitofp %total : i64 to f64
  %thirty = arith.constant 30.0 : f64
  %mean = arith.divf %real, %thirty : f64
  %0 = memref.load %steps[%c26] : memref<30xi64>
  %1 = memref.load %most[] : memref<i64>
  memref.dealloc %steps : memref<30xi64>
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %2 = llvm.call @printf(%format, %0, %1, %mean) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64, i64, f64) -> i32
  %status = arith.constant 0 : i32
  func.return %status : i32
}
