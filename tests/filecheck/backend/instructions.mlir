// RUN: xdsl-opt -t llvm-ir %s | filecheck %s
// RUN: xdsl-opt -t llvm-ir %s | llvm-as-22 -o /dev/null

// CHECK: define internal signext i8 @attributes(ptr align 16 noalias %{{.*}}, ptr byval({i64, i64}) %{{.*}}) noinline "a"="b" {
llvm.func internal @attributes(
    %a: !llvm.ptr {llvm.align = 16 : i64, llvm.noalias},
    %b: !llvm.ptr {llvm.byval = !llvm.struct<(i64, i64)>}) -> (i8 {llvm.signext})
    attributes {no_inline, passthrough = [["a", "b"]]} {
  %minus = llvm.mlir.constant(-1 : i8) : i8
  // CHECK: ret i8 -1
  llvm.return %minus : i8
}

// CHECK-LABEL: @arithmetic
llvm.func @arithmetic(%i: i32, %x: f32) {
  // CHECK: add nsw i32
  %0 = llvm.add %i, %i overflow<nsw> : i32
  // CHECK: sdiv exact i32
  %1 = llvm.sdiv exact %i, %0 : i32
  // CHECK: icmp ult i32
  %2 = llvm.icmp "ult" %0, %1 : i32
  // CHECK: fcmp une float
  %3 = llvm.fcmp "une" %x, %x : f32
  %tenth = llvm.mlir.constant(0.1 : f32) : f32
  // CHECK: fmul contract float %{{.*}}, 0.10000000149011612
  %4 = llvm.fmul %x, %tenth {fastmathFlags = #llvm.fastmath<contract>} : f32
  // CHECK: call float @llvm.sqrt(float
  %5 = llvm.intr.sqrt(%4) : (f32) -> f32
  // CHECK: call i32 @llvm.smax(i32
  %6 = llvm.call_intrinsic "llvm.smax"(%0, %1) : (i32, i32) -> i32
  llvm.return
}

// CHECK-LABEL: @atomics
llvm.func @atomics(%p: !llvm.ptr<1>, %x: f64, %i: i32) {
  // CHECK: load atomic volatile double, ptr addrspace(1) %{{.*}} acquire, align 8
  %0 = llvm.load volatile %p atomic acquire : !llvm.ptr<1> -> f64
  // CHECK: atomicrmw fadd ptr addrspace(1) %{{.*}} syncscope("block") monotonic
  %1 = llvm.atomicrmw fadd %p, %x syncscope("block") monotonic : !llvm.ptr<1>, f64
  // CHECK: cmpxchg weak ptr addrspace(1) %{{.*}} acq_rel monotonic
  %2 = llvm.cmpxchg weak %p, %i, %i acq_rel monotonic : !llvm.ptr<1>, i32
  // CHECK: fence seq_cst
  llvm.fence seq_cst
  llvm.return
}

// Two edges between the same blocks may carry different values, so each gets a block.
// CHECK-LABEL: @twice
llvm.func @twice(%c: i1, %a: i32, %b: i32) -> i32 {
  // CHECK: br i1 %{{.*}}, label %edge0, label %edge1
  llvm.cond_br %c, ^join(%a : i32), ^join(%b : i32)
// CHECK: phi i32 [%{{.*}}, %edge0], [%{{.*}}, %edge1]
^join(%chosen: i32):
  // CHECK: switch i32 %{{.*}}, label %b2 [i32 -4, label %b3]
  llvm.switch %chosen : i32, ^other [-4: ^never]
^other:
  llvm.return %chosen : i32
^never:
  llvm.unreachable
}

#group = #llvm.access_group<id = distinct[0]<>>
#scope = #llvm.alias_scope<id = distinct[1]<>, domain = <id = distinct[2]<>>, description = "x">
#hints = #llvm.loop_annotation<vectorize = <disable = false, width = 8 : i32>, parallelAccesses = #group>

// CHECK-LABEL: @hints
llvm.func @hints(%p: !llvm.ptr) {
  llvm.br ^loop
^loop:
  // CHECK: load i1, ptr %{{.*}}, !llvm.access.group !1, !alias.scope !4
  %again = llvm.load %p {access_groups = [#group], alias_scopes = [#scope]} : !llvm.ptr -> i1
  // CHECK: br i1 {{.*}}, !llvm.loop !8
  llvm.cond_br %again, ^loop, ^end {loop_annotation = #hints}
^end:
  llvm.return
}
// CHECK:      !0 = distinct !{}
// CHECK:      !3 = distinct !{!3, !2, !"x"}
// CHECK:      !5 = !{!"llvm.loop.vectorize.enable", i1 1}
// CHECK-NEXT: !6 = !{!"llvm.loop.vectorize.width", i32 8}
// CHECK-NEXT: !7 = !{!"llvm.loop.parallel_accesses", !0}
// CHECK-NEXT: !8 = distinct !{!8, !5, !6, !7}
