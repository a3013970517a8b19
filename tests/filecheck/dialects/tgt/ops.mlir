// RUN: XDSL_ROUNDTRIP

// CHECK-LABEL: tgt.mapper @list stride(16) {
tgt.mapper @list stride(16) {
^bb0(%node: !llvm.ptr, %part: i64):
  %all = tgt.entry to base(%node) range(%node, 16)
  // CHECK: tgt.push %all decay inside whole
  tgt.push %all decay inside whole
  // CHECK: tgt.return
  tgt.return
}

llvm.func @calls(%device: i64, %p: !llvm.ptr, %n: i64, %is: i1, %one: i32) {
  // CHECK: %bag = tgt.entry target_param base(%p) range(%p, 48) name("bag")
  %bag = tgt.entry target_param base(%p) range(%p, 48) name("bag")
  // CHECK: %data = tgt.entry to|from member_of(%bag) base(%p) range(%p, %n) if(%is) gaps(%is) by_runs{{$}}
  %data = tgt.entry from|to member_of(%bag) base(%p) range(%p, %n) if(%is) gaps(%is) by_runs
  // CHECK: %named = tgt.entry none base(%p) range(%p, 0) mapper(@list) part(%n)
  %named = tgt.entry none base(%p) range(%p, 0) mapper(@list) part(%n)
  // CHECK: %asked = tgt.entry return_param base(%p) range(%p, 0) mapper_at(%p)
  %asked = tgt.entry return_param base(%p) range(%p, 0) mapper_at(%p)
  // CHECK: %copy = tgt.literal range(%p, 20) words([0, 2]) name("n")
  %copy = tgt.literal range(%p, 20) words([0, 2]) name("n")
  // CHECK: %there = tgt.data_begin device(%device) entries(%named, %asked) -> !llvm.ptr
  %there = tgt.data_begin device(%device) entries(%named, %asked) -> !llvm.ptr
  // CHECK: tgt.launch @kernel direct device(%device) teams(%one) threads(%one) trip_count(%n) entries(%bag, %data, %copy)
  tgt.launch @kernel direct device(%device) teams(%one) threads(%one) trip_count(%n) entries(%bag, %data, %copy)
  // CHECK: tgt.data_update device(%device) entries(%named)
  tgt.data_update device(%device) entries(%named)
  // CHECK: tgt.data_end device(%device){{$}}
  tgt.data_end device(%device)
  llvm.return
}

builtin.module @device attributes {xomp.device = "cpu"} {
  llvm.func @kernel(!llvm.ptr, !llvm.ptr, i64, i64) attributes {xomp.kernel = "generic"}
}
