// The `task` modifier, which Flang 22 cannot emit, lets tasks join a region's or a loop's reduction.
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.mlir.global private constant @format("%d\0A\00") : !llvm.array<4 x i8>

omp.declare_reduction @sum : i32 init {
^bb0(%original: i32):
  %zero = llvm.mlir.constant(0 : i32) : i32
  omp.yield(%zero : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  %both = llvm.add %a, %b : i32
  omp.yield(%both : i32)
}

llvm.func @add_in_task(%total: !llvm.ptr, %amount: i32) {
  omp.task in_reduction(@sum %total -> %own : !llvm.ptr) {
    %old = llvm.load %own : !llvm.ptr -> i32
    %new = llvm.add %old, %amount : i32
    llvm.store %new, %own : i32, !llvm.ptr
    omp.terminator
  }
  llvm.return
}

llvm.func @main() -> i32 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %three = llvm.mlir.constant(3 : i32) : i32
  %ten = llvm.mlir.constant(10 : i32) : i32
  %total = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %zero, %total : i32, !llvm.ptr
  omp.parallel num_threads(%three : i32) reduction(mod: task, @sum %total -> %own : !llvm.ptr) {
    llvm.call @add_in_task(%own, %ten) : (!llvm.ptr, i32) -> ()
    // As a procedure would that finds the variable in its module.
    llvm.call @add_in_task(%total, %one) : (!llvm.ptr, i32) -> ()
    omp.terminator
  }
  omp.parallel num_threads(%three : i32) {
    omp.wsloop reduction(mod: task, @sum %total -> %own : !llvm.ptr) {
      omp.loop_nest (%i) : i32 = (%one) to (%ten) inclusive step (%one) {
        llvm.call @add_in_task(%own, %i) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.sections reduction(mod: task, @sum %total -> %own : !llvm.ptr) {
      omp.section {
      ^bb0(%copy: !llvm.ptr):
        llvm.call @add_in_task(%copy, %three) : (!llvm.ptr, i32) -> ()
        omp.terminator
      }
      omp.section {
      ^bb0(%copy: !llvm.ptr):
        llvm.call @add_in_task(%copy, %one) : (!llvm.ptr, i32) -> ()
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %result = llvm.load %total : !llvm.ptr -> i32
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %printed = llvm.call @printf(%format, %result) vararg(!llvm.func<i32 (!llvm.ptr, ...)>) : (!llvm.ptr, i32) -> i32
  llvm.return %zero : i32
}
