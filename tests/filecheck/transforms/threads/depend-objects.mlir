// RUN: xdsl-opt %s -p omp-to-libomp | filecheck %s

// CHECK-LABEL: @objects
llvm.func @objects(%object: !llvm.ptr, %x: !llvm.ptr) {
  // CHECK: llvm.call @malloc
  // CHECK: llvm.store %{{.*}}, %object
  omp.depobj(%object : !llvm.ptr) depend(taskdependin -> %x : !llvm.ptr)
  // CHECK: llvm.call @realloc
  // CHECK: llvm.store %{{.*}}, %object
  omp.depobj(%object : !llvm.ptr) append depend(taskdependout -> %x : !llvm.ptr)
  // CHECK: %[[KIND:.*]] = llvm.mlir.constant(8 : i8)
  // CHECK: llvm.store %[[KIND]]
  omp.depobj(%object : !llvm.ptr) update(taskdependinoutset)
  // libomp gets a copy of the list.
  // CHECK: llvm.call @malloc
  // CHECK: llvm.call @__kmpc_omp_taskwait_deps_51
  // CHECK: llvm.call @free
  omp.taskwait depend(taskdependdepobj -> %object : !llvm.ptr)
  // CHECK: llvm.call @free
  omp.depobj(%object : !llvm.ptr) destroy
  llvm.return
}

// CHECK-LABEL: @all_memory
llvm.func @all_memory(%x: !llvm.ptr) {
  // CHECK-NOT: llvm.ptrtoint
  // CHECK: llvm.mlir.constant(-1) : i64
  // CHECK: llvm.call @__kmpc_omp_taskwait_deps_51
  omp.taskwait depend(taskdependallmemory -> %x : !llvm.ptr)
  llvm.return
}
