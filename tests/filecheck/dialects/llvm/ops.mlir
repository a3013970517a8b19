// Both syntaxes are read back by xomp, and by MLIR.
// RUN: XDSL_ROUNDTRIP
// RUN: xdsl-opt %s --print-debuginfo | mlir-opt-22 | xdsl-opt > %t.custom
// RUN: xdsl-opt %s --print-op-generic | mlir-opt-22 | xdsl-opt | diff - %t.custom

#group = #llvm.access_group<id = distinct[0]<>>
#scope = #llvm.alias_scope<id = distinct[1]<>, domain = <id = distinct[2]<>>>
#loop = #llvm.loop_annotation<vectorize = <disable = false>, parallelAccesses = #group>

llvm.mlir.global internal protected thread_local unnamed_addr constant @text("é\00")
// CHECK: internal protected thread_local unnamed_addr constant @text("\C3\A9\00") {addr_space = 0 : i32} : !llvm.array<3 x i8>
llvm.mlir.global external @packed() : !llvm.array<2 x struct<packed (i8, i32)>>
// CHECK: !llvm.array<2 x !llvm.struct<packed (i8, i32)>>
llvm.func @printf(!llvm.ptr {llvm.noalias}, ...) -> (i32 {llvm.noundef})
// CHECK: llvm.func @printf(!llvm.ptr {llvm.noalias}, ...) -> (i32 {llvm.noundef})

llvm.func weak hidden fastcc @memory(%p: !llvm.ptr {llvm.byval = i32}, %i: i32) attributes {no_inline} {
// CHECK: llvm.func weak hidden fastcc @memory(%p: !llvm.ptr {llvm.byval = i32}, %i: i32) attributes {no_inline} {
  %a = llvm.load volatile %p atomic syncscope("agent") acquire {alignment = 4 : i64} : !llvm.ptr -> i32
  // CHECK: %a = llvm.load volatile %p atomic syncscope("agent") acquire {alignment = 4 : i64} : !llvm.ptr -> i32
  llvm.store %a, %p atomic release {alignment = 4 : i64} : i32, !llvm.ptr
  // CHECK: llvm.store %a, %p atomic release {alignment = 4 : i64} : i32, !llvm.ptr
  llvm.store %a, %p {alias_scopes = [#scope]} : i32, !llvm.ptr
  // CHECK: [#llvm.alias_scope<id = distinct[1]<>, domain = #llvm.alias_scope_domain<id = distinct[2]<>>>]
  %b = llvm.atomicrmw _and %p, %i monotonic : !llvm.ptr, i32
  // CHECK: %b = llvm.atomicrmw _and %p, %i monotonic : !llvm.ptr, i32
  %c = llvm.cmpxchg weak %p, %i, %b acq_rel monotonic : !llvm.ptr, i32
  // CHECK: %c = llvm.cmpxchg weak %p, %i, %b acq_rel monotonic : !llvm.ptr, i32
  llvm.fence seq_cst
  // CHECK: llvm.fence seq_cst
  %d = llvm.getelementptr inbounds|nuw %p[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i8
  // CHECK: %d = llvm.getelementptr inbounds|nuw %p[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i8
  "llvm.intr.memcpy"(%p, %d, %i) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  // CHECK: "llvm.intr.memcpy"(%p, %d, %i) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  llvm.return
}

llvm.func @values(%ptr: !llvm.ptr, %n: i32, %x: f32) {
  %e = llvm.icmp "eq" %ptr, %ptr : !llvm.ptr
  // CHECK: %e = llvm.icmp "eq" %ptr, %ptr : !llvm.ptr
  %f = llvm.fcmp "olt" %x, %x {fastmathFlags = #llvm.fastmath<contract>} : f32
  // CHECK: %f = llvm.fcmp "olt" %x, %x {fastmathFlags = #llvm.fastmath<contract>} : f32
  %g = llvm.trunc %n overflow<nsw> : i32 to i8
  // CHECK: %g = llvm.trunc %n overflow<nsw> : i32 to i8
  %h = llvm.uitofp nneg %n : i32 to f32
  // CHECK: %h = llvm.uitofp nneg %n : i32 to f32
  %j = llvm.fptosi %x : f32 to i32
  // CHECK: %j = llvm.fptosi %x : f32 to i32
  %k = llvm.intr.smax(%n, %j) : (i32, i32) -> i32
  // CHECK: %k = llvm.intr.smax(%n, %j) : (i32, i32) -> i32
  %l = llvm.call @printf(%ptr, %n) vararg(!llvm.func<i32 (!llvm.ptr, ...)>) : (!llvm.ptr {llvm.noundef}, i32) -> i32
  // CHECK: %l = llvm.call @printf(%ptr, %n) vararg(!llvm.func<i32 (!llvm.ptr, ...)>) : (!llvm.ptr {llvm.noundef}, i32) -> i32
  llvm.call tail %ptr(%n) : !llvm.ptr, (i32) -> ()
  // CHECK: llvm.call tail %ptr(%n) : !llvm.ptr, (i32) -> ()
  llvm.switch %n : i32, ^done [-1: ^again(%k : i32)]
  // CHECK: -1: ^again(%k : i32)
^again(%m: i32):
  llvm.cond_br %e weights([1, 9]), ^done, ^again(%m : i32) {loop_annotation = #loop}
  // CHECK: weights([1, 9]), ^done, ^again(%m : i32) {loop_annotation = #llvm.loop_annotation<vectorize = #llvm.loop_vectorize<disable = false>, parallelAccesses = #llvm.access_group<id = distinct[0]<>>>}
^done:
  llvm.return
}
