// Doacross dependences and `taskwait depend`, which Flang 22 cannot emit: Pascal's triangle, where
// each cell waits for the one above it and the one to its left.
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.mlir.global private constant @format("%d\0A\00") : !llvm.array<4 x i8>

llvm.func @main() -> i32 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %three = llvm.mlir.constant(3 : i32) : i32
  %last = llvm.mlir.constant(9 : i32) : i32
  %size = llvm.mlir.constant(100 : i32) : i32
  %grid = llvm.alloca %size x i32 : (i32) -> !llvm.ptr
  omp.parallel num_threads(%three : i32) {
    omp.wsloop {
      omp.loop_nest (%k) : i32 = (%zero) to (%size) step (%one) {
        %cell = llvm.getelementptr %grid[%k] : (!llvm.ptr, i32) -> !llvm.ptr, i32
        llvm.store %one, %cell : i32, !llvm.ptr
        omp.yield
      }
    }
    omp.wsloop ordered(2) schedule(dynamic) {
      omp.loop_nest (%i, %j) : i32 = (%one, %one) to (%last, %last) inclusive step (%one, %one) collapse(2) {
        %up = llvm.sub %i, %one : i32
        %left = llvm.sub %j, %one : i32
        omp.ordered depend_type(dependsink) depend_vec(%up, %j, %i, %left : i32, i32, i32, i32) {doacross_num_loops = 2 : i64}
        %above = llvm.getelementptr %grid[%up, %j] : (!llvm.ptr, i32, i32) -> !llvm.ptr, !llvm.array<10 x i32>
        %beside = llvm.getelementptr %grid[%i, %left] : (!llvm.ptr, i32, i32) -> !llvm.ptr, !llvm.array<10 x i32>
        %here = llvm.getelementptr %grid[%i, %j] : (!llvm.ptr, i32, i32) -> !llvm.ptr, !llvm.array<10 x i32>
        %a = llvm.load %above : !llvm.ptr -> i32
        %b = llvm.load %beside : !llvm.ptr -> i32
        %sum = llvm.add %a, %b : i32
        llvm.store %sum, %here : i32, !llvm.ptr
        omp.ordered depend_type(dependsource) depend_vec(%i, %j : i32, i32) {doacross_num_loops = 2 : i64}
        omp.yield
      }
    }
    omp.single {
      omp.task depend(taskdependout -> %grid : !llvm.ptr) {
        %corner = llvm.getelementptr %grid[99] : (!llvm.ptr) -> !llvm.ptr, i32
        %paths = llvm.load %corner : !llvm.ptr -> i32
        llvm.store %paths, %grid : i32, !llvm.ptr
        omp.terminator
      }
      omp.taskwait depend(taskdependin -> %grid : !llvm.ptr)
      %result = llvm.load %grid : !llvm.ptr -> i32
      %format = llvm.mlir.addressof @format : !llvm.ptr
      %printed = llvm.call @printf(%format, %result) vararg(!llvm.func<i32 (!llvm.ptr, ...)>) : (!llvm.ptr, i32) -> i32
      omp.terminator
    }
    omp.terminator
  }
  llvm.return %zero : i32
}
