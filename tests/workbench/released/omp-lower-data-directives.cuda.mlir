// As release 0.1.0 printed it after omp-lower-data-directives. It exits with 42.
builtin.module {
  omp.declare_mapper @first : !llvm.struct<(i32, i32)> {
  ^bb0(%p: !llvm.ptr):
    %0 = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
    omp.declare_mapper.info map_entries(%0 : !llvm.ptr)
  }
  llvm.func @main() -> i32 {
    %0 = llvm.mlir.constant(1) : i64
    %1 = llvm.alloca %0 x !llvm.ptr : (i64) -> !llvm.ptr
    %2 = llvm.mlir.constant(1) : i64
    %3 = llvm.alloca %2 x !llvm.ptr : (i64) -> !llvm.ptr
    %4 = llvm.mlir.constant(1) : i64
    %5 = llvm.alloca %4 x !llvm.ptr : (i64) -> !llvm.ptr
    %6 = llvm.mlir.constant(1) : i64
    %7 = llvm.alloca %6 x !llvm.ptr : (i64) -> !llvm.ptr
    %8 = llvm.mlir.constant(1) : i64
    %9 = llvm.alloca %8 x !llvm.struct<(i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.array<3 x i32>, !llvm.array<3 x i32>, i32)> : (i64) -> !llvm.ptr
    %10 = llvm.mlir.constant(1) : i64
    %11 = llvm.alloca %10 x !llvm.ptr : (i64) -> !llvm.ptr
    %12 = llvm.mlir.constant(1) : i64
    %13 = llvm.alloca %12 x !llvm.ptr : (i64) -> !llvm.ptr
    %one = llvm.mlir.constant(1 : i32) : i32
    %pair = llvm.alloca %one x !llvm.struct<(i32, i32)> : (i32) -> !llvm.ptr
    llvm.store %one, %pair : i32, !llvm.ptr
    %14 = llvm.call @omp_get_default_device() : () -> i32
    %15 = llvm.sext %14 : i32 to i64
    llvm.store %pair, %7 : !llvm.ptr, !llvm.ptr
    llvm.store %pair, %5 : !llvm.ptr, !llvm.ptr
    %16 = llvm.mlir.addressof @".offload_sizes.1" : !llvm.ptr
    %17 = llvm.mlir.addressof @".offload_maptypes.1" : !llvm.ptr
    %18 = llvm.mlir.zero : !llvm.ptr
    %19 = llvm.mlir.addressof @".offload_mappers.1" : !llvm.ptr
    %20 = llvm.mlir.addressof @".ident.1" : !llvm.ptr
    %21 = llvm.mlir.constant(1 : i32) : i32
    llvm.call @__tgt_target_data_begin_mapper(%20, %15, %21, %7, %5, %16, %17, %18, %19) : (!llvm.ptr, i64, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
    %22 = llvm.call @omp_get_default_device() : () -> i32
    %23 = llvm.sext %22 : i32 to i64
    llvm.store %pair, %13 : !llvm.ptr, !llvm.ptr
    llvm.store %pair, %11 : !llvm.ptr, !llvm.ptr
    %24 = llvm.mlir.addressof @".offload_sizes" : !llvm.ptr
    %25 = llvm.mlir.addressof @".offload_maptypes" : !llvm.ptr
    %26 = llvm.mlir.zero : !llvm.ptr
    %27 = llvm.mlir.addressof @".offload_mappers" : !llvm.ptr
    %28 = llvm.mlir.constant(-1 : i32) : i32
    %29 = llvm.mlir.constant(0 : i32) : i32
    %30 = llvm.mlir.zero : !llvm.array<3 x i32>
    %31 = llvm.insertvalue %28, %30[0] : !llvm.array<3 x i32>
    %32 = llvm.mlir.zero : !llvm.array<3 x i32>
    %33 = llvm.insertvalue %29, %32[0] : !llvm.array<3 x i32>
    %34 = llvm.mlir.zero : !llvm.struct<(i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.array<3 x i32>, !llvm.array<3 x i32>, i32)>
    %35 = llvm.mlir.constant(3 : i32) : i32
    %36 = llvm.insertvalue %35, %34[0] : !llvm.struct<(i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.array<3 x i32>, !llvm.array<3 x i32>, i32)>
    %37 = llvm.mlir.constant(1 : i32) : i32
    %38 = llvm.insertvalue %37, %36[1] : !llvm.struct<(i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.array<3 x i32>, !llvm.array<3 x i32>, i32)>
    %39 = llvm.insertvalue %13, %38[2] : !llvm.struct<(i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.array<3 x i32>, !llvm.array<3 x i32>, i32)>
    %40 = llvm.insertvalue %11, %39[3] : !llvm.struct<(i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.array<3 x i32>, !llvm.array<3 x i32>, i32)>
    %41 = llvm.insertvalue %24, %40[4] : !llvm.struct<(i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.array<3 x i32>, !llvm.array<3 x i32>, i32)>
    %42 = llvm.insertvalue %25, %41[5] : !llvm.struct<(i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.array<3 x i32>, !llvm.array<3 x i32>, i32)>
    %43 = llvm.insertvalue %26, %42[6] : !llvm.struct<(i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.array<3 x i32>, !llvm.array<3 x i32>, i32)>
    %44 = llvm.insertvalue %27, %43[7] : !llvm.struct<(i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.array<3 x i32>, !llvm.array<3 x i32>, i32)>
    %45 = llvm.insertvalue %31, %44[10] : !llvm.struct<(i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.array<3 x i32>, !llvm.array<3 x i32>, i32)>
    %46 = llvm.insertvalue %33, %45[11] : !llvm.struct<(i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.array<3 x i32>, !llvm.array<3 x i32>, i32)>
    llvm.store %46, %9 : !llvm.struct<(i32, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.array<3 x i32>, !llvm.array<3 x i32>, i32)>, !llvm.ptr
    %47 = llvm.mlir.addressof @".ident" : !llvm.ptr
    %48 = llvm.mlir.addressof @__omp_offloading_main_l13.region_id : !llvm.ptr
    %49 = llvm.call @__tgt_target_kernel(%47, %23, %28, %29, %48, %9) : (!llvm.ptr, i64, i32, i32, !llvm.ptr, !llvm.ptr) -> i32
    %50 = llvm.mlir.constant(0 : i32) : i32
    %51 = llvm.icmp "ne" %49, %50 : i32
    llvm.cond_br %51, ^bb1, ^bb2
  ^bb1:
    %52 = llvm.trunc %23 : i64 to i32
    %53 = llvm.mlir.addressof @".str.1" : !llvm.ptr
    %54 = llvm.mlir.addressof @".str.2" : !llvm.ptr
    %55 = llvm.mlir.constant(2 : i32) : i32
    %56 = llvm.call @dprintf(%55, %54, %53, %52) vararg(!llvm.func<i32 (i32, !llvm.ptr, ...)>) : (i32, !llvm.ptr, !llvm.ptr, i32) -> i32
    %57 = llvm.mlir.constant(1 : i32) : i32
    llvm.call @exit(%57) : (i32) -> ()
    llvm.br ^bb2
  ^bb2:
    llvm.br ^bb3
  ^bb3:
    llvm.store %pair, %3 : !llvm.ptr, !llvm.ptr
    llvm.store %pair, %1 : !llvm.ptr, !llvm.ptr
    %58 = llvm.mlir.addressof @".offload_sizes.2" : !llvm.ptr
    %59 = llvm.mlir.addressof @".offload_maptypes.2" : !llvm.ptr
    %60 = llvm.mlir.zero : !llvm.ptr
    %61 = llvm.mlir.addressof @".offload_mappers.2" : !llvm.ptr
    %62 = llvm.mlir.addressof @".ident.1" : !llvm.ptr
    %63 = llvm.mlir.constant(1 : i32) : i32
    llvm.call @__tgt_target_data_end_mapper(%62, %15, %63, %3, %1, %58, %59, %60, %61) : (!llvm.ptr, i64, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
    %status = llvm.load %pair : !llvm.ptr -> i32
    llvm.return %status : i32
  }
  llvm.func internal @".omp_mapper.first"(%64: !llvm.ptr, %65: !llvm.ptr, %66: !llvm.ptr, %67: i64, %68: i64, %69: !llvm.ptr) {
    %70 = llvm.call @__tgt_mapper_num_components(%64) : (!llvm.ptr) -> i64
    %71 = llvm.mlir.constant(0) : i64
    %72 = llvm.icmp "eq" %70, %71 : i64
    llvm.cond_br %72, ^bb1, ^bb2
  ^bb1:
    %73 = llvm.mlir.zero : !llvm.ptr
    %74 = llvm.mlir.zero : !llvm.ptr
    %75 = llvm.mlir.constant(0) : i64
    %76 = llvm.mlir.constant(256) : i64
    %77 = llvm.mlir.zero : !llvm.ptr
    llvm.call @__tgt_push_mapper_component(%64, %73, %74, %75, %76, %77) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.ptr) -> ()
    llvm.br ^bb2
  ^bb2:
    %78 = llvm.mlir.constant(8) : i64
    %79 = llvm.icmp "sgt" %67, %78 : i64
    %80 = llvm.mlir.constant(-281474976710656) : i64
    %81 = llvm.and %68, %80 : i64
    %82 = llvm.mlir.constant(0) : i64
    %83 = llvm.icmp "ne" %81, %82 : i64
    %84 = llvm.call @__tgt_mapper_num_components(%64) : (!llvm.ptr) -> i64
    %85 = llvm.mlir.constant(1) : i64
    %86 = llvm.add %84, %85 : i64
    %87 = llvm.mlir.constant(65535) : i64
    %88 = llvm.icmp "slt" %86, %87 : i64
    %89 = llvm.select %88, %86, %87 : i1, i64
    %90 = llvm.mlir.constant(48) : i64
    %91 = llvm.shl %89, %90 : i64
    %92 = llvm.select %83, %81, %91 : i1, i64
    %93 = llvm.select %79, %92, %81 : i1, i64
    llvm.cond_br %79, ^bb3, ^bb4
  ^bb3:
    %94 = llvm.mlir.constant(13836) : i64
    %95 = llvm.and %68, %94 : i64
    %96 = llvm.or %95, %81 : i64
    llvm.call @__tgt_push_mapper_component(%64, %65, %66, %67, %96, %69) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.ptr) -> ()
    llvm.br ^bb4
  ^bb4:
    %97 = llvm.mlir.constant(0) : i64
    llvm.br ^bb5(%97 : i64)
  ^bb5(%98: i64):
    %99 = llvm.icmp "slt" %98, %67 : i64
    llvm.cond_br %99, ^bb6, ^bb7
  ^bb6:
    %p = llvm.getelementptr %66[%98] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    %100 = llvm.mlir.constant(13839) : i64
    %101 = llvm.and %68, %100 : i64
    %102 = llvm.or %101, %93 : i64
    %103 = llvm.mlir.constant(4) : i64
    llvm.call @__tgt_push_mapper_component(%64, %p, %p, %103, %102, %69) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.ptr) -> ()
    %104 = llvm.mlir.constant(8) : i64
    %105 = llvm.add %98, %104 overflow<nsw> : i64
    llvm.br ^bb5(%105 : i64)
  ^bb7:
    llvm.return
  }
  llvm.func @__tgt_mapper_num_components(!llvm.ptr) -> i64
  llvm.func @__tgt_push_mapper_component(!llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64, !llvm.ptr)
  builtin.module @device attributes {xomp.device = "cuda"} {
    llvm.func protected @__omp_offloading_main_l13(%106: !llvm.ptr, %p_1: !llvm.ptr) attributes {xomp.kernel = "generic"} {
      %old = llvm.load %p_1 : !llvm.ptr -> i32
      %more = llvm.mlir.constant(41 : i32) : i32
      %new = llvm.add %old, %more : i32
      llvm.store %new, %p_1 : i32, !llvm.ptr
      llvm.return
    }
  }
  llvm.func @omp_get_default_device() -> i32
  llvm.mlir.global internal @__omp_offloading_main_l13.region_id() {addr_space = 0 : i32} : i8 {
    %106 = llvm.mlir.zero : i8
    llvm.return %106 : i8
  }
  llvm.mlir.global private constant @".offload_sizes"(dense<8> : tensor<1xi64>) {addr_space = 0 : i32} : !llvm.array<1 x i64>
  llvm.mlir.global private constant @".offload_maptypes"(dense<35> : tensor<1xi64>) {addr_space = 0 : i32} : !llvm.array<1 x i64>
  llvm.mlir.global private constant @".offload_mappers"() {addr_space = 0 : i32} : !llvm.array<1 x !llvm.ptr> {
    %107 = llvm.mlir.addressof @".omp_mapper.first" : !llvm.ptr
    %108 = llvm.mlir.zero : !llvm.array<1 x !llvm.ptr>
    %109 = llvm.insertvalue %107, %108[0] : !llvm.array<1 x !llvm.ptr>
    llvm.return %109 : !llvm.array<1 x !llvm.ptr>
  }
  llvm.mlir.global private constant @".ident"() {addr_space = 0 : i32} : !llvm.struct<(i32, i32, i32, i32, !llvm.ptr)> {
    %110 = llvm.mlir.addressof @".str" : !llvm.ptr
    %111 = llvm.mlir.zero : !llvm.struct<(i32, i32, i32, i32, !llvm.ptr)>
    %112 = llvm.mlir.constant(2 : i32) : i32
    %113 = llvm.insertvalue %112, %111[1] : !llvm.struct<(i32, i32, i32, i32, !llvm.ptr)>
    %114 = llvm.mlir.constant(25 : i32) : i32
    %115 = llvm.insertvalue %114, %113[3] : !llvm.struct<(i32, i32, i32, i32, !llvm.ptr)>
    %116 = llvm.insertvalue %110, %115[4] : !llvm.struct<(i32, i32, i32, i32, !llvm.ptr)>
    llvm.return %116 : !llvm.struct<(i32, i32, i32, i32, !llvm.ptr)>
  }
  llvm.mlir.global private constant @".str"(";pair.mlir;unknown;13;5;;\00") {addr_space = 0 : i32} : !llvm.array<26 x i8>
  llvm.func @__tgt_target_kernel(!llvm.ptr, i64, i32, i32, !llvm.ptr, !llvm.ptr) -> i32
  llvm.mlir.global private constant @".str.1"("pair.mlir:13:5\00") {addr_space = 0 : i32} : !llvm.array<15 x i8>
  llvm.mlir.global private constant @".str.2"("%s: error: this target region could not be launched on device %d\0A\00") {addr_space = 0 : i32} : !llvm.array<66 x i8>
  llvm.func @dprintf(i32, !llvm.ptr, ...) -> i32
  llvm.func @exit(i32)
  llvm.mlir.global private constant @".offload_sizes.1"(dense<8> : tensor<1xi64>) {addr_space = 0 : i32} : !llvm.array<1 x i64>
  llvm.mlir.global private constant @".offload_maptypes.1"(dense<3> : tensor<1xi64>) {addr_space = 0 : i32} : !llvm.array<1 x i64>
  llvm.mlir.global private constant @".offload_mappers.1"() {addr_space = 0 : i32} : !llvm.array<1 x !llvm.ptr> {
    %117 = llvm.mlir.addressof @".omp_mapper.first" : !llvm.ptr
    %118 = llvm.mlir.zero : !llvm.array<1 x !llvm.ptr>
    %119 = llvm.insertvalue %117, %118[0] : !llvm.array<1 x !llvm.ptr>
    llvm.return %119 : !llvm.array<1 x !llvm.ptr>
  }
  llvm.mlir.global private constant @".ident.1"() {addr_space = 0 : i32} : !llvm.struct<(i32, i32, i32, i32, !llvm.ptr)> {
    %120 = llvm.mlir.addressof @".str.3" : !llvm.ptr
    %121 = llvm.mlir.zero : !llvm.struct<(i32, i32, i32, i32, !llvm.ptr)>
    %122 = llvm.mlir.constant(2 : i32) : i32
    %123 = llvm.insertvalue %122, %121[1] : !llvm.struct<(i32, i32, i32, i32, !llvm.ptr)>
    %124 = llvm.mlir.constant(25 : i32) : i32
    %125 = llvm.insertvalue %124, %123[3] : !llvm.struct<(i32, i32, i32, i32, !llvm.ptr)>
    %126 = llvm.insertvalue %120, %125[4] : !llvm.struct<(i32, i32, i32, i32, !llvm.ptr)>
    llvm.return %126 : !llvm.struct<(i32, i32, i32, i32, !llvm.ptr)>
  }
  llvm.mlir.global private constant @".str.3"(";pair.mlir;unknown;12;3;;\00") {addr_space = 0 : i32} : !llvm.array<26 x i8>
  llvm.func @__tgt_target_data_begin_mapper(!llvm.ptr, i64, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr)
  llvm.mlir.global private constant @".offload_sizes.2"(dense<8> : tensor<1xi64>) {addr_space = 0 : i32} : !llvm.array<1 x i64>
  llvm.mlir.global private constant @".offload_maptypes.2"(dense<3> : tensor<1xi64>) {addr_space = 0 : i32} : !llvm.array<1 x i64>
  llvm.mlir.global private constant @".offload_mappers.2"() {addr_space = 0 : i32} : !llvm.array<1 x !llvm.ptr> {
    %127 = llvm.mlir.addressof @".omp_mapper.first" : !llvm.ptr
    %128 = llvm.mlir.zero : !llvm.array<1 x !llvm.ptr>
    %129 = llvm.insertvalue %127, %128[0] : !llvm.array<1 x !llvm.ptr>
    llvm.return %129 : !llvm.array<1 x !llvm.ptr>
  }
  llvm.func @__tgt_target_data_end_mapper(!llvm.ptr, i64, i32, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr)
}
