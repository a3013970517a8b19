// RUN: xdsl-opt %s -p fir-to-llvm | filecheck %s

!allocatable = !fir.box<!fir.heap<!fir.array<?xf64>>>
!vector = !fir.box<!fir.array<?xf64>>

// Only the field that is used is read, where the box was loaded. The data is contiguous.
// CHECK-LABEL: @element
func.func @element(%a: !fir.ref<!allocatable>, %i: index, %other: !fir.ref<index>) -> !fir.ref<f64> {
  // CHECK-NOT: llvm.alloca
  // CHECK: [[BASE:%\w+]] = llvm.load %{{\w+}} : !llvm.ptr -> !llvm.ptr
  %box = fir.load %a : !fir.ref<!allocatable>
  // CHECK-NEXT: llvm.store
  fir.store %i to %other : !fir.ref<index>
  // CHECK-NEXT: [[STEP:%\w+]] = llvm.sub
  // CHECK-NEXT: llvm.getelementptr inbounds [[BASE]]{{\[}}[[STEP]]] : (!llvm.ptr, i64) -> !llvm.ptr, f64
  %element = fir.array_coor %box %i : (!allocatable, index) -> !fir.ref<f64>
  return %element : !fir.ref<f64>
}

// A descriptor that is only asked questions is never built.
// CHECK-LABEL: @stride_of_section
func.func @stride_of_section(%a: !fir.ref<!fir.array<10xf64>>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c10 = arith.constant 10 : index
  %shape = fir.shape %c10 : (index) -> !fir.shape<1>
  %slice = fir.slice %c1, %c10, %c3 : (index, index, index) -> !fir.slice<1>
  %box = fir.embox %a(%shape) [%slice] : (!fir.ref<!fir.array<10xf64>>, !fir.shape<1>, !fir.slice<1>) -> !vector
  // CHECK-NEXT: [[STRIDE:%\w+]] = llvm.mlir.constant(24{{( : i64)?}})
  // CHECK-NEXT: llvm.return [[STRIDE]]
  %lower, %extent, %stride = fir.box_dims %box, %c0 : (!vector, index) -> (index, index, index)
  return %stride : index
}

func.func private @use(!allocatable)

// A callee gets a copy, which later changes to the variable do not reach.
// CHECK-LABEL: @passed_on
func.func @passed_on(%a: !fir.ref<!allocatable>) {
  // CHECK: [[COPY:%\w+]] = llvm.alloca {{.*}} x !llvm.struct<(!llvm.ptr, i64, i32, i8, i8, i8, i8, !llvm.array<1 x !llvm.array<3 x i64>>)>
  // CHECK: "llvm.memcpy"{{.*}}[[COPY]],
  %box = fir.load %a : !fir.ref<!allocatable>
  // CHECK-NEXT: llvm.call @use([[COPY]])
  fir.call @use(%box) : (!allocatable) -> ()
  return
}

!objects = !fir.class<!fir.ptr<!fir.array<?x?xnone>>>

// The type's description follows a header of 24 bytes and two dimensions of 24.
// CHECK-LABEL: @description
func.func @description(%a: !fir.ref<!objects>) -> !fir.llvm_ptr<!fir.tdesc<none>> {
  // CHECK-NEXT: llvm.getelementptr inbounds %{{\w+}}[72]
  %field = fir.box_offset %a derived_type : (!fir.ref<!objects>) -> !fir.llvm_ptr<!fir.tdesc<none>>
  return %field : !fir.llvm_ptr<!fir.tdesc<none>>
}

// SELECT TYPE narrows a box. Storing it must leave out the addendum, for which there is no room.
// CHECK-LABEL: @narrowed
func.func @narrowed(%from: !fir.ref<!fir.class<none>>, %to: !fir.ref<!fir.box<i32>>) {
  // CHECK: [[SIZE:%\w+]] = llvm.mlir.constant(24{{( : i64)?}})
  %any = fir.load %from : !fir.ref<!fir.class<none>>
  %integer = fir.convert %any : (!fir.class<none>) -> !fir.box<i32>
  // CHECK: "llvm.memmove"(%{{\w+}}, %{{\w+}}, [[SIZE]],
  fir.store %integer to %to : !fir.ref<!fir.box<i32>>
  return
}
