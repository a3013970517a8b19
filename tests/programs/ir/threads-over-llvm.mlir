// Host constructs over the llvm dialect alone: a private clause, a reduction, an atomic and a task.
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.mlir.global internal constant @format("sum %ld, iterations %d, task %d, untouched %d\0A\00")

omp.private {type = firstprivate} @copied : i32 copy {
^bb0(%original: !llvm.ptr, %copy: !llvm.ptr):
  %value = llvm.load %original : !llvm.ptr -> i32
  llvm.store %value, %copy : i32, !llvm.ptr
  omp.yield(%copy : !llvm.ptr)
}

omp.declare_reduction @add : i64 init {
^bb0(%original: i64):
  %zero = llvm.mlir.constant(0 : i64) : i64
  omp.yield(%zero : i64)
} combiner {
^bb0(%lhs: i64, %rhs: i64):
  %both = llvm.add %lhs, %rhs : i64
  omp.yield(%both : i64)
}

llvm.func @main() -> i32 {
  %c0 = llvm.mlir.constant(0 : i32) : i32
  %c1 = llvm.mlir.constant(1 : i32) : i32
  %c7 = llvm.mlir.constant(7 : i32) : i32
  %first = llvm.mlir.constant(1 : i64) : i64
  %last = llvm.mlir.constant(100 : i64) : i64
  %sum = llvm.alloca %c1 x i64 : (i32) -> !llvm.ptr
  %count = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  %seed = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  %answer = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %last, %sum : i64, !llvm.ptr
  llvm.store %c0, %count : i32, !llvm.ptr
  llvm.store %c7, %seed : i32, !llvm.ptr
  omp.parallel {
    omp.wsloop schedule(dynamic) reduction(@add %sum -> %partial : !llvm.ptr) {
      omp.loop_nest (%i) : i64 = (%first) to (%last) inclusive step (%first) {
        %old = llvm.load %partial : !llvm.ptr -> i64
        %new = llvm.add %old, %i : i64
        llvm.store %new, %partial : i64, !llvm.ptr
        omp.atomic.update %count : !llvm.ptr {
        ^bb0(%before: i32):
          %after = llvm.add %before, %c1 : i32
          omp.yield(%after : i32)
        }
        omp.yield
      }
    }
    omp.single {
      omp.task private(@copied %seed -> %own : !llvm.ptr) {
        %value = llvm.load %own : !llvm.ptr -> i32
        %square = llvm.mul %value, %value : i32
        llvm.store %square, %own : i32, !llvm.ptr
        llvm.store %square, %answer : i32, !llvm.ptr
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %0 = llvm.load %sum : !llvm.ptr -> i64
  %1 = llvm.load %count : !llvm.ptr -> i32
  %2 = llvm.load %answer : !llvm.ptr -> i32
  %3 = llvm.load %seed : !llvm.ptr -> i32
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %4 = llvm.call @printf(%format, %0, %1, %2, %3) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64, i32, i32, i32) -> i32
  llvm.return %c0 : i32
}
