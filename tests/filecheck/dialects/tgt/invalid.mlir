// RUN: xdsl-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: it must list storage before the members of that
llvm.func @f(%device: i64, %p: !llvm.ptr) {
  %bag = tgt.entry none base(%p) range(%p, 8)
  %item = tgt.entry to member_of(%bag) base(%p) range(%p, 4)
  tgt.data_end device(%device) entries(%item, %bag)
  llvm.return
}

// -----

// CHECK: an entry must come from tgt.entry or tgt.literal
llvm.func @f(%device: i64, %p: !llvm.ptr) {
  %0 = builtin.unrealized_conversion_cast %p : !llvm.ptr to !tgt.entry
  tgt.data_end device(%device) entries(%0)
  llvm.return
}

// -----

// CHECK: an entry must be defined in the region that uses it
llvm.func @f(%device: i64, %p: !llvm.ptr) {
  %0 = tgt.entry to base(%p) range(%p, 8)
  omp.task {
    tgt.data_update device(%device) entries(%0)
    omp.terminator
  }
  llvm.return
}

// -----

// CHECK: it needs one result for each entry that is 'return_param'
llvm.func @f(%device: i64, %p: !llvm.ptr) {
  %0 = tgt.entry return_param base(%p) range(%p, 0)
  tgt.data_begin device(%device) entries(%0)
  llvm.return
}

// -----

// CHECK: there is no mapper @missing
llvm.func @f(%p: !llvm.ptr) {
  %0 = tgt.entry to base(%p) range(%p, 8) mapper(@missing)
  llvm.return
}

// -----

// CHECK: word 1 is outside its range
llvm.func @f(%p: !llvm.ptr) {
  %0 = tgt.literal range(%p, 8) words([1])
  llvm.return
}

// -----

// CHECK: @kernel has 2 parameters, but is given 1
llvm.func @f(%device: i64, %n: i32) {
  tgt.launch @kernel device(%device) teams(%n) threads(%n)
  llvm.return
}
builtin.module @device attributes {xomp.device = "cpu"} {
  llvm.func @kernel(!llvm.ptr, !llvm.ptr) attributes {xomp.kernel = "generic"}
}

// -----

// CHECK: it must push storage before the members of that
tgt.mapper @m stride(8) {
^bb0(%p: !llvm.ptr, %part: i64):
  %bag = tgt.entry none base(%p) range(%p, 8)
  %item = tgt.entry to member_of(%bag) base(%p) range(%p, 4)
  tgt.push %item
  tgt.return
}
