// RUN: xdsl-opt -t llvm-ir %s | filecheck %s
// RUN: xdsl-opt -t llvm-ir %s | llvm-as-22 -o /dev/null

// CHECK: @elsewhere = external global i32
llvm.mlir.global external @elsewhere() : i32

// CHECK: @"a \22name\22" = private unnamed_addr constant [3 x i8] c"\22\0A\00"
llvm.mlir.global private unnamed_addr constant @"a \"name\""("\"\0A\00")

// CHECK: @infinite = protected global double bitcast (i64 9218868437227405312 to double), align 32
llvm.mlir.global external protected @infinite(0x7FF0000000000000 : f64) {alignment = 32 : i64} : f64

// CHECK: @pair = internal global <{i8, ptr}> <{i8 3, ptr getelementptr (i32, ptr @elsewhere, i32 1)}>
llvm.mlir.global internal @pair() : !llvm.struct<packed (i8, ptr)> {
  %nothing = llvm.mlir.undef : !llvm.struct<packed (i8, ptr)>
  %three = llvm.mlir.constant(3 : i8) : i8
  %base = llvm.mlir.addressof @elsewhere : !llvm.ptr
  %next = llvm.getelementptr %base[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %0 = llvm.insertvalue %three, %nothing[0] : !llvm.struct<packed (i8, ptr)>
  %1 = llvm.insertvalue %next, %0[1] : !llvm.struct<packed (i8, ptr)>
  llvm.return %1 : !llvm.struct<packed (i8, ptr)>
}

// CHECK: @ones = internal global [5000000 x float] zeroinitializer, code_model "large"
llvm.mlir.global internal constant @ones(dense<1.0> : tensor<5000000xf32>) : !llvm.array<5000000 x f32>
// CHECK: @xomp.pattern.0 = private constant float 1.0
// CHECK: call void @xomp.fill({{.*}} @ones, i32 0), ptr @xomp.pattern.0, i64 4, i64 5000000)

// CHECK:      ; ----- device "cpu"
// CHECK-NEXT: ; @elsewhere = global i32 5
builtin.module @device attributes {xomp.device = "cpu"} {
  llvm.mlir.global external @elsewhere(5 : i32) : i32
}
