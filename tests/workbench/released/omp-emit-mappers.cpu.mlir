// As release 0.1.0 printed it after omp-emit-mappers. It exits with 42.
builtin.module {
  omp.declare_mapper @first : !llvm.struct<(i32, i32)> {
  ^bb0(%p: !llvm.ptr):
    %0 = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
    omp.declare_mapper.info map_entries(%0 : !llvm.ptr)
  }
  llvm.func @main() -> i32 {
    %one = llvm.mlir.constant(1 : i32) : i32
    %pair = llvm.alloca %one x !llvm.struct<(i32, i32)> : (i32) -> !llvm.ptr
    llvm.store %one, %pair : i32, !llvm.ptr
    %0 = omp.map.info var_ptr(%pair : !llvm.ptr, !llvm.struct<(i32, i32)>) map_clauses(tofrom) capture(ByRef) mapper(@first) -> !llvm.ptr
    omp.target_data map_entries(%0 : !llvm.ptr) {
      omp.target kernel_type(generic) map_entries(%0 -> %p : !llvm.ptr) {
        %old = llvm.load %p : !llvm.ptr -> i32
        %more = llvm.mlir.constant(41 : i32) : i32
        %new = llvm.add %old, %more : i32
        llvm.store %new, %p : i32, !llvm.ptr
        omp.terminator
      }
      omp.terminator
    }
    %status = llvm.load %pair : !llvm.ptr -> i32
    llvm.return %status : i32
  }
  llvm.func internal @".omp_mapper.first"(%1: !llvm.ptr, %2: !llvm.ptr, %3: !llvm.ptr, %4: i64, %5: i64, %6: !llvm.ptr) {
    %7 = llvm.call @__tgt_mapper_num_components(%1) : (!llvm.ptr) -> i64
    %8 = llvm.mlir.constant(0) : i64
    %9 = llvm.icmp "eq" %7, %8 : i64
    llvm.cond_br %9, ^bb1, ^bb2
  ^bb1:
    %10 = llvm.mlir.zero : !llvm.ptr
    %11 = llvm.mlir.zero : !llvm.ptr
    %12 = llvm.mlir.constant(0) : i64
    %13 = llvm.mlir.constant(256) : i64
    %14 = llvm.mlir.zero : !llvm.ptr
    llvm.call @__tgt_push_mapper_component(%1, %10, %11, %12, %13, %14) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.ptr) -> ()
    llvm.br ^bb2
  ^bb2:
    %15 = llvm.mlir.constant(8) : i64
    %16 = llvm.icmp "sgt" %4, %15 : i64
    %17 = llvm.mlir.constant(-281474976710656) : i64
    %18 = llvm.and %5, %17 : i64
    %19 = llvm.mlir.constant(0) : i64
    %20 = llvm.icmp "ne" %18, %19 : i64
    %21 = llvm.call @__tgt_mapper_num_components(%1) : (!llvm.ptr) -> i64
    %22 = llvm.mlir.constant(1) : i64
    %23 = llvm.add %21, %22 : i64
    %24 = llvm.mlir.constant(65535) : i64
    %25 = llvm.icmp "slt" %23, %24 : i64
    %26 = llvm.select %25, %23, %24 : i1, i64
    %27 = llvm.mlir.constant(48) : i64
    %28 = llvm.shl %26, %27 : i64
    %29 = llvm.select %20, %18, %28 : i1, i64
    %30 = llvm.select %16, %29, %18 : i1, i64
    llvm.cond_br %16, ^bb3, ^bb4
  ^bb3:
    %31 = llvm.mlir.constant(13836) : i64
    %32 = llvm.and %5, %31 : i64
    %33 = llvm.or %32, %18 : i64
    llvm.call @__tgt_push_mapper_component(%1, %2, %3, %4, %33, %6) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.ptr) -> ()
    llvm.br ^bb4
  ^bb4:
    %34 = llvm.mlir.constant(0) : i64
    llvm.br ^bb5(%34 : i64)
  ^bb5(%35: i64):
    %36 = llvm.icmp "slt" %35, %4 : i64
    llvm.cond_br %36, ^bb6, ^bb7
  ^bb6:
    %p = llvm.getelementptr %3[%35] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    %37 = llvm.mlir.constant(13839) : i64
    %38 = llvm.and %5, %37 : i64
    %39 = llvm.or %38, %30 : i64
    %40 = llvm.mlir.constant(4) : i64
    llvm.call @__tgt_push_mapper_component(%1, %p, %p, %40, %39, %6) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.ptr) -> ()
    %41 = llvm.mlir.constant(8) : i64
    %42 = llvm.add %35, %41 overflow<nsw> : i64
    llvm.br ^bb5(%42 : i64)
  ^bb7:
    llvm.return
  }
  llvm.func @__tgt_mapper_num_components(!llvm.ptr) -> i64
  llvm.func @__tgt_push_mapper_component(!llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.ptr)
}
