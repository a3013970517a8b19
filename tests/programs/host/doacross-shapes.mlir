// Doacross over a loop that is not collapsed, with a falling index, and from one iteration to the next.
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.mlir.global private constant @format("%d\0A\00") : !llvm.array<4 x i8>

llvm.func @show(%cell: !llvm.ptr) {
  %value = llvm.load %cell : !llvm.ptr -> i32
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %printed = llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (!llvm.ptr, ...)>) : (!llvm.ptr, i32) -> i32
  llvm.return
}

// Appends a digit, modulo a prime, so that any other order gives another number.
llvm.func @append(%cell: !llvm.ptr, %digit: i32) {
  %ten = llvm.mlir.constant(10 : i32) : i32
  %prime = llvm.mlir.constant(1000003 : i32) : i32
  %old = llvm.load %cell : !llvm.ptr -> i32
  %shifted = llvm.mul %old, %ten : i32
  %sum = llvm.add %shifted, %digit : i32
  %new = llvm.srem %sum, %prime : i32
  llvm.store %new, %cell : i32, !llvm.ptr
  llvm.return
}

llvm.func @main() -> i32 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %two = llvm.mlir.constant(2 : i32) : i32
  %down = llvm.mlir.constant(-2 : i32) : i32
  %three = llvm.mlir.constant(3 : i32) : i32
  %nine = llvm.mlir.constant(9 : i32) : i32
  %cell = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %zero, %cell : i32, !llvm.ptr
  omp.parallel num_threads(%three : i32) {
    omp.wsloop ordered(2) schedule(static = %one : i32) {
      omp.loop_nest (%i) : i32 = (%nine) to (%one) inclusive step (%down) {
        %before = llvm.add %i, %two : i32
        llvm.br ^inner(%one : i32)
      ^inner(%j: i32):
        %left = llvm.sub %j, %one : i32
        omp.ordered depend_type(dependsink) depend_vec(%before, %two, %i, %left : i32, i32, i32, i32) {doacross_num_loops = 2 : i64}
        llvm.call @append(%cell, %i) : (!llvm.ptr, i32) -> ()
        omp.ordered depend_type(dependsource) depend_vec(%i, %j : i32, i32) {doacross_num_loops = 2 : i64}
        %next = llvm.add %j, %one : i32
        %more = llvm.icmp "sle" %next, %two : i32
        llvm.cond_br %more, ^inner(%next : i32), ^done
      ^done:
        omp.yield
      }
    }
    omp.single {
      llvm.call @show(%cell) : (!llvm.ptr) -> ()
      llvm.store %zero, %cell : i32, !llvm.ptr
      omp.terminator
    }
    omp.wsloop ordered(2) schedule(dynamic) {
      omp.loop_nest (%i, %j) : i32 = (%one, %one) to (%two, %three) inclusive step (%one, %one) collapse(2) {
        omp.ordered depend_type(dependsink) depend_vec(%i, %j : i32, i32) {doacross_num_loops = 2 : i64, xomp.previous}
        llvm.call @append(%cell, %j) : (!llvm.ptr, i32) -> ()
        omp.ordered depend_type(dependsource) depend_vec(%i, %j : i32, i32) {doacross_num_loops = 2 : i64}
        omp.yield
      }
    }
    omp.terminator
  }
  llvm.call @show(%cell) : (!llvm.ptr) -> ()

  llvm.store %zero, %cell : i32, !llvm.ptr
  omp.simd {
    omp.loop_nest (%i) : i32 = (%one) to (%nine) inclusive step (%two) {
      omp.ordered.region par_level_simd {
        llvm.call @append(%cell, %i) : (!llvm.ptr, i32) -> ()
        omp.terminator
      }
      omp.yield
    }
  }
  llvm.call @show(%cell) : (!llvm.ptr) -> ()
  llvm.return %zero : i32
}
