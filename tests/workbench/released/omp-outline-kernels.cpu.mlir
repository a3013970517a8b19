// As release 0.1.0 printed it after omp-outline-kernels. It exits with 42.
builtin.module {
  omp.declare_mapper @first : !llvm.struct<(i32, i32)> {
  ^bb0(%p: !llvm.ptr):
    %0 = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
    omp.declare_mapper.info map_entries(%0 : !llvm.ptr)
  }
  llvm.func @main() -> i32 {
    %0 = llvm.mlir.constant(1) : i64
    %1 = llvm.alloca %0 x !llvm.struct<(i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.array<3 x i32>, !llvm.array<3 x i32>, i32)> : (i64) -> !llvm.ptr
    %2 = llvm.mlir.constant(1) : i64
    %3 = llvm.alloca %2 x !llvm.ptr : (i64) -> !llvm.ptr
    %4 = llvm.mlir.constant(1) : i64
    %5 = llvm.alloca %4 x !llvm.ptr : (i64) -> !llvm.ptr
    %one = llvm.mlir.constant(1 : i32) : i32
    %pair = llvm.alloca %one x !llvm.struct<(i32, i32)> : (i32) -> !llvm.ptr
    llvm.store %one, %pair : i32, !llvm.ptr
    %6 = omp.map.info var_ptr(%pair : !llvm.ptr, !llvm.struct<(i32, i32)>) map_clauses(tofrom) capture(ByRef) mapper(@first) -> !llvm.ptr
    omp.target_data map_entries(%6 : !llvm.ptr) {
      %7 = llvm.call @omp_get_default_device() : () -> i32
      %8 = llvm.sext %7 : i32 to i64
      llvm.store %pair, %5 : !llvm.ptr, !llvm.ptr
      llvm.store %pair, %3 : !llvm.ptr, !llvm.ptr
      %9 = llvm.mlir.addressof @".offload_sizes" : !llvm.ptr
      %10 = llvm.mlir.addressof @".offload_maptypes" : !llvm.ptr
      %11 = llvm.mlir.zero : !llvm.ptr
      %12 = llvm.mlir.addressof @".offload_mappers" : !llvm.ptr
      %13 = llvm.mlir.constant(-1 : i32) : i32
      %14 = llvm.mlir.constant(0 : i32) : i32
      %15 = llvm.mlir.zero : !llvm.array<3 x i32>
      %16 = llvm.insertvalue %13, %15[0] : !llvm.array<3 x i32>
      %17 = llvm.mlir.zero : !llvm.array<3 x i32>
      %18 = llvm.insertvalue %14, %17[0] : !llvm.array<3 x i32>
      %19 = llvm.mlir.zero : !llvm.struct<(i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.array<3 x i32>, !llvm.array<3 x i32>, i32)>
      %20 = llvm.mlir.constant(3 : i32) : i32
      %21 = llvm.insertvalue %20, %19[0] : !llvm.struct<(i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.array<3 x i32>, !llvm.array<3 x i32>, i32)>
      %22 = llvm.mlir.constant(1 : i32) : i32
      %23 = llvm.insertvalue %22, %21[1] : !llvm.struct<(i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.array<3 x i32>, !llvm.array<3 x i32>, i32)>
      %24 = llvm.insertvalue %5, %23[2] : !llvm.struct<(i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.array<3 x i32>, !llvm.array<3 x i32>, i32)>
      %25 = llvm.insertvalue %3, %24[3] : !llvm.struct<(i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.array<3 x i32>, !llvm.array<3 x i32>, i32)>
      %26 = llvm.insertvalue %9, %25[4] : !llvm.struct<(i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.array<3 x i32>, !llvm.array<3 x i32>, i32)>
      %27 = llvm.insertvalue %10, %26[5] : !llvm.struct<(i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.array<3 x i32>, !llvm.array<3 x i32>, i32)>
      %28 = llvm.insertvalue %11, %27[6] : !llvm.struct<(i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.array<3 x i32>, !llvm.array<3 x i32>, i32)>
      %29 = llvm.insertvalue %12, %28[7] : !llvm.struct<(i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.array<3 x i32>, !llvm.array<3 x i32>, i32)>
      %30 = llvm.insertvalue %16, %29[10] : !llvm.struct<(i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.array<3 x i32>, !llvm.array<3 x i32>, i32)>
      %31 = llvm.insertvalue %18, %30[11] : !llvm.struct<(i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.array<3 x i32>, !llvm.array<3 x i32>, i32)>
      llvm.store %31, %1 : !llvm.struct<(i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.array<3 x i32>, !llvm.array<3 x i32>, i32)>, !llvm.ptr
      %32 = llvm.mlir.addressof @".ident" : !llvm.ptr
      %33 = llvm.mlir.addressof @__omp_offloading_main_l13.region_id : !llvm.ptr
      %34 = llvm.call @__tgt_target_kernel(%32, %8, %13, %14, %33, %1) : (!llvm.ptr, i64, i32, i32, !llvm.ptr, !llvm.ptr) -> i32
      %35 = llvm.mlir.constant(0 : i32) : i32
      %36 = llvm.icmp "ne" %34, %35 : i32
      llvm.cond_br %36, ^bb1, ^bb2
    ^bb1:
      %37 = llvm.trunc %8 : i64 to i32
      %38 = llvm.mlir.addressof @".str.1" : !llvm.ptr
      %39 = llvm.mlir.addressof @".str.2" : !llvm.ptr
      %40 = llvm.mlir.constant(2 : i32) : i32
      %41 = llvm.call @dprintf(%40, %39, %38, %37) vararg(!llvm.func<i32 (i32, !llvm.ptr, ...)>) : (i32, !llvm.ptr, !llvm.ptr, i32) -> i32
      %42 = llvm.mlir.constant(1 : i32) : i32
      llvm.call @exit(%42) : (i32) -> ()
      llvm.br ^bb2
    ^bb2:
      omp.terminator
    }
    %status = llvm.load %pair : !llvm.ptr -> i32
    llvm.return %status : i32
  }
  llvm.func internal @".omp_mapper.first"(%43: !llvm.ptr, %44: !llvm.ptr, %45: !llvm.ptr, %46: i64, %47: i64, %48: !llvm.ptr) {
    %49 = llvm.call @__tgt_mapper_num_components(%43) : (!llvm.ptr) -> i64
    %50 = llvm.mlir.constant(0) : i64
    %51 = llvm.icmp "eq" %49, %50 : i64
    llvm.cond_br %51, ^bb1, ^bb2
  ^bb1:
    %52 = llvm.mlir.zero : !llvm.ptr
    %53 = llvm.mlir.zero : !llvm.ptr
    %54 = llvm.mlir.constant(0) : i64
    %55 = llvm.mlir.constant(256) : i64
    %56 = llvm.mlir.zero : !llvm.ptr
    llvm.call @__tgt_push_mapper_component(%43, %52, %53, %54, %55, %56) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.ptr) -> ()
    llvm.br ^bb2
  ^bb2:
    %57 = llvm.mlir.constant(8) : i64
    %58 = llvm.icmp "sgt" %46, %57 : i64
    %59 = llvm.mlir.constant(-281474976710656) : i64
    %60 = llvm.and %47, %59 : i64
    %61 = llvm.mlir.constant(0) : i64
    %62 = llvm.icmp "ne" %60, %61 : i64
    %63 = llvm.call @__tgt_mapper_num_components(%43) : (!llvm.ptr) -> i64
    %64 = llvm.mlir.constant(1) : i64
    %65 = llvm.add %63, %64 : i64
    %66 = llvm.mlir.constant(65535) : i64
    %67 = llvm.icmp "slt" %65, %66 : i64
    %68 = llvm.select %67, %65, %66 : i1, i64
    %69 = llvm.mlir.constant(48) : i64
    %70 = llvm.shl %68, %69 : i64
    %71 = llvm.select %62, %60, %70 : i1, i64
    %72 = llvm.select %58, %71, %60 : i1, i64
    llvm.cond_br %58, ^bb3, ^bb4
  ^bb3:
    %73 = llvm.mlir.constant(13836) : i64
    %74 = llvm.and %47, %73 : i64
    %75 = llvm.or %74, %60 : i64
    llvm.call @__tgt_push_mapper_component(%43, %44, %45, %46, %75, %48) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.ptr) -> ()
    llvm.br ^bb4
  ^bb4:
    %76 = llvm.mlir.constant(0) : i64
    llvm.br ^bb5(%76 : i64)
  ^bb5(%77: i64):
    %78 = llvm.icmp "slt" %77, %46 : i64
    llvm.cond_br %78, ^bb6, ^bb7
  ^bb6:
    %p = llvm.getelementptr %45[%77] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    %79 = llvm.mlir.constant(13839) : i64
    %80 = llvm.and %47, %79 : i64
    %81 = llvm.or %80, %72 : i64
    %82 = llvm.mlir.constant(4) : i64
    llvm.call @__tgt_push_mapper_component(%43, %p, %p, %82, %81, %48) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.ptr) -> ()
    %83 = llvm.mlir.constant(8) : i64
    %84 = llvm.add %77, %83 overflow<nsw> : i64
    llvm.br ^bb5(%84 : i64)
  ^bb7:
    llvm.return
  }
  llvm.func @__tgt_mapper_num_components(!llvm.ptr) -> i64
  llvm.func @__tgt_push_mapper_component(!llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.ptr)
  builtin.module @device attributes {xomp.device = "cpu"} {
    llvm.func protected @__omp_offloading_main_l13(%85: !llvm.ptr, %p_1: !llvm.ptr) attributes {xomp.kernel = "generic"} {
      %old = llvm.load %p_1 : !llvm.ptr -> i32
      %more = llvm.mlir.constant(41 : i32) : i32
      %new = llvm.add %old, %more : i32
      llvm.store %new, %p_1 : i32, !llvm.ptr
      llvm.return
    }
  }
  llvm.func @omp_get_default_device() -> i32
  llvm.mlir.global internal @__omp_offloading_main_l13.region_id() {addr_space = 0 : i32} : i8 {
    %85 = llvm.mlir.zero : i8
    llvm.return %85 : i8
  }
  llvm.mlir.global private constant @".offload_sizes"(dense<8> : tensor<1xi64>) {addr_space = 0 : i32} : !llvm.array<1 x i64>
  llvm.mlir.global private constant @".offload_maptypes"(dense<35> : tensor<1xi64>) {addr_space = 0 : i32} : !llvm.array<1 x i64>
  llvm.mlir.global private constant @".offload_mappers"() {addr_space = 0 : i32} : !llvm.array<1 x !llvm.ptr> {
    %86 = llvm.mlir.addressof @".omp_mapper.first" : !llvm.ptr
    %87 = llvm.mlir.zero : !llvm.array<1 x !llvm.ptr>
    %88 = llvm.insertvalue %86, %87[0] : !llvm.array<1 x !llvm.ptr>
    llvm.return %88 : !llvm.array<1 x !llvm.ptr>
  }
  llvm.mlir.global private constant @".ident"() {addr_space = 0 : i32} : !llvm.struct<(i32, i32, i32, i32, !llvm.ptr)> {
    %89 = llvm.mlir.addressof @".str" : !llvm.ptr
    %90 = llvm.mlir.zero : !llvm.struct<(i32, i32, i32, i32, !llvm.ptr)>
    %91 = llvm.mlir.constant(2 : i32) : i32
    %92 = llvm.insertvalue %91, %90[1] : !llvm.struct<(i32, i32, i32, i32, !llvm.ptr)>
    %93 = llvm.mlir.constant(25 : i32) : i32
    %94 = llvm.insertvalue %93, %92[3] : !llvm.struct<(i32, i32, i32, i32, !llvm.ptr)>
    %95 = llvm.insertvalue %89, %94[4] : !llvm.struct<(i32, i32, i32, i32, !llvm.ptr)>
    llvm.return %95 : !llvm.struct<(i32, i32, i32, i32, !llvm.ptr)>
  }
  llvm.mlir.global private constant @".str"(";pair.mlir;unknown;13;5;;\00") {addr_space = 0 : i32} : !llvm.array<26 x i8>
  llvm.func @__tgt_target_kernel(!llvm.ptr, i64, i32, i32, !llvm.ptr, !llvm.ptr) -> i32
  llvm.mlir.global private constant @".str.1"("pair.mlir:13:5\00") {addr_space = 0 : i32} : !llvm.array<15 x i8>
  llvm.mlir.global private constant @".str.2"("%s: error: this target region could not be launched on device %d\0A\00") {addr_space = 0 : i32} : !llvm.array<66 x i8>
  llvm.func @dprintf(i32, !llvm.ptr, ...) -> i32
  llvm.func @exit(i32)
}
