// Initialisers of every shape hold the right values when `main` starts.
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.mlir.global internal constant @format("%d %d %.2f %.2f %c\0A\00")

llvm.mlir.global internal @uniform(dense<7> : tensor<300x100xi32>) : !llvm.array<300 x array<100 x i32>>
llvm.mlir.global internal @table(dense<[1.5, 2.25, -3.0]> : tensor<3xf64>) : !llvm.array<3 x f64>

llvm.mlir.global internal @record() : !llvm.struct<(ptr, array<50000 x i32>, f64)> {
  %empty = llvm.mlir.zero : !llvm.struct<(ptr, array<50000 x i32>, f64)>
  %text = llvm.mlir.addressof @format : !llvm.ptr
  %second = llvm.getelementptr %text[1] : (!llvm.ptr) -> !llvm.ptr, i8
  %six = llvm.mlir.constant(6 : i8) : i8
  %wide = llvm.sext %six : i8 to i32
  %square = llvm.mul %wide, %wide : i32
  %real = llvm.sitofp %wide : i32 to f64
  %0 = llvm.insertvalue %second, %empty[0] : !llvm.struct<(ptr, array<50000 x i32>, f64)>
  %1 = llvm.insertvalue %square, %0[1, 49999] : !llvm.struct<(ptr, array<50000 x i32>, f64)>
  %2 = llvm.insertvalue %real, %1[2] : !llvm.struct<(ptr, array<50000 x i32>, f64)>
  llvm.return %2 : !llvm.struct<(ptr, array<50000 x i32>, f64)>
}

llvm.func @main() -> i32 {
  %uniform = llvm.mlir.addressof @uniform : !llvm.ptr
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %record = llvm.mlir.addressof @record : !llvm.ptr
  %pa = llvm.getelementptr %uniform[29999] : (!llvm.ptr) -> !llvm.ptr, i32
  %pb = llvm.getelementptr %record[0, 1, 49999] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(ptr, array<50000 x i32>, f64)>
  %pc = llvm.getelementptr %record[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(ptr, array<50000 x i32>, f64)>
  %pd = llvm.getelementptr %table[1] : (!llvm.ptr) -> !llvm.ptr, f64
  %pe = llvm.load %record : !llvm.ptr -> !llvm.ptr
  %a = llvm.load %pa : !llvm.ptr -> i32
  %b = llvm.load %pb : !llvm.ptr -> i32
  %c = llvm.load %pc : !llvm.ptr -> f64
  %d = llvm.load %pd : !llvm.ptr -> f64
  %letter = llvm.load %pe : !llvm.ptr -> i8
  %e = llvm.zext %letter : i8 to i32
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %n = llvm.call @printf(%format, %a, %b, %c, %d, %e) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, i32, f64, f64, i32) -> i32
  %zero = llvm.mlir.constant(0 : i32) : i32
  llvm.return %zero : i32
}
