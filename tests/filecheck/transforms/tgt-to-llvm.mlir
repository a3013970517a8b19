// RUN: xdsl-opt %s -p tgt-to-llvm --split-input-file | filecheck %s

// CHECK-NOT: {{tgt\.[a-z]+ }}

// CHECK-LABEL: @data
llvm.func @data(%device: i64, %r: !llvm.ptr, %x: !llvm.ptr) -> !llvm.ptr {
  %unused = tgt.entry to base(%r) range(%r, 1)
  // CHECK-NOT: tgt.entry
  %record = tgt.entry none base(%r) range(%r, 16) name("r")
  %member = tgt.entry from member_of(%record) base(%x) range(%x, 4)
  %asked = tgt.entry return_param base(%x) range(%x, 0)
  // CHECK:      llvm.call @__tgt_target_data_begin_mapper({{%\w+}}, %device, {{%\w+}}, [[BASES:%\w+]],
  // CHECK-NEXT: [[THIRD:%\w+]] = llvm.getelementptr inbounds [[BASES]][2]
  // CHECK-NEXT: llvm.load [[THIRD]]
  %there = tgt.data_begin device(%device) entries(%record, %member, %asked) -> !llvm.ptr
  llvm.return %there : !llvm.ptr
}
// The member's parent is the first entry: 1 << 48.
// CHECK: offload_sizes{{.*}}dense<[16, 4, 0]>
// CHECK: offload_maptypes{{.*}}dense<[0, 281474976710658, 64]>
// CHECK: ";r;{{.*}}tgt-to-llvm.mlir;9;{{[0-9]+}};;\00"

// -----

// CHECK-LABEL: @launches
llvm.func @launches(%device: i64, %n: i32, %p: !llvm.ptr) {
  // The last word is short.
  // CHECK:      [[WORD:%\w+]] = llvm.getelementptr %p[16]
  // CHECK-NEXT: [[SIZE:%\w+]] = llvm.mlir.constant(4)
  // CHECK:      "llvm.memcpy"({{%\w+}}, [[WORD]], [[SIZE]]
  %copy = tgt.literal range(%p, 20) words([2])
  // CHECK: llvm.call @__tgt_target_kernel({{%\w+}}, %device, %n, %n,
  tgt.launch @kernel device(%device) teams(%n) threads(%n) entries(%copy)
  // CHECK: llvm.call @xomp.launch.kernel({{%\w+}}, %device, %n, %n,
  tgt.launch @kernel direct device(%device) teams(%n) threads(%n) entries(%copy)
  llvm.return
}
llvm.mlir.global internal @kernel.region_id(0 : i8) : i8
builtin.module @device attributes {xomp.device = "cpu"} {
  llvm.func @kernel(!llvm.ptr, i64) attributes {xomp.kernel = "generic"}
}
// CHECK-LABEL: llvm.func internal @xomp.launch.call(
// CHECK:       llvm.call %{{\w+}}(%{{\w+}}, %{{\w+}}) :

// -----

// CHECK: llvm.func internal @pair([[HANDLE:%\w+]]: !llvm.ptr, [[BASE:%\w+]]: !llvm.ptr, [[BEGIN:%\w+]]: !llvm.ptr, [[SIZE:%\w+]]: i64, [[TYPE:%\w+]]: i64,
// The whole array, and then a loop over its elements.
// CHECK: llvm.call @__tgt_push_mapper_component([[HANDLE]], [[BASE]], [[BEGIN]], [[SIZE]],
// CHECK: llvm.icmp "slt" %{{\w+}}, [[SIZE]]
tgt.mapper @pair stride(16) {
^bb0(%element: !llvm.ptr, %part: i64):
  // MEMBER_OF follows the running count.
  // CHECK: llvm.call @__tgt_mapper_num_components([[HANDLE]])
  // CHECK: [[PARENT:%\w+]] = llvm.shl
  // CHECK: llvm.call @__tgt_push_mapper_component
  %pair = tgt.entry none base(%element) range(%element, 16)
  tgt.push %pair decay inside
  // CHECK:      [[DECAYED:%\w+]] = llvm.and [[TYPE]],
  // CHECK-NEXT: llvm.or [[DECAYED]], [[PARENT]]
  // CHECK:      llvm.call @pair([[HANDLE]],
  %first = tgt.entry to member_of(%pair) base(%element) range(%element, 8) mapper(@pair)
  tgt.push %first decay
  tgt.return
}
