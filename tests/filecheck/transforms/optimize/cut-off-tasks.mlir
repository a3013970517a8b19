// RUN: xdsl-opt %s -p omp-cut-off-tasks | filecheck %s

llvm.func @divide() {
  omp.task {
    llvm.call @divide() : () -> ()
    omp.terminator
  }
  omp.taskwait
  llvm.return
}
// CHECK-LABEL: llvm.func @divide
// CHECK:       llvm.cond_br
// CHECK:       llvm.call @divide.serial()
// CHECK:       llvm.atomicrmw add
// CHECK-NEXT:  omp.task {
// CHECK:         llvm.atomicrmw add
// CHECK:         llvm.call @divide()
// CHECK:       omp.taskwait

// Below the program's own cut-off, everything is serial.
llvm.func @with_if(%large: i1) {
  omp.task if(%large) {
    llvm.call @with_if(%large) : (i1) -> ()
    omp.terminator
  }
  llvm.return
}
// CHECK-LABEL: llvm.func @with_if
// CHECK:       llvm.xor %large
// CHECK:       llvm.call @with_if.serial

// It could tell that it is no task of its own.
llvm.func @asks() {
  omp.task {
    %final = llvm.call @omp_in_final() : () -> i32
    llvm.call @asks() : () -> ()
    omp.terminator
  }
  llvm.return
}
llvm.func @omp_in_final() -> i32
// CHECK-LABEL: llvm.func @asks
// CHECK-NEXT:  omp.task {

// Running the rest of a list on the spot would leave the other threads idle.
llvm.func @list() {
  omp.task {
    omp.terminator
  }
  omp.task {
    llvm.call @list() : () -> ()
    omp.terminator
  }
  llvm.return
}
// CHECK-LABEL: llvm.func @list
// CHECK-NOT:   llvm.atomicrmw

// CHECK-LABEL: llvm.func internal @divide.serial
// CHECK-NEXT:  llvm.call @divide.serial()
// CHECK-NEXT:  llvm.return
