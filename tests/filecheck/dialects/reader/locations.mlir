// RUN: xdsl-opt %s --print-debuginfo | filecheck %s

!word = i32
func.func @f(%x: !word {test.mark} loc("a.f90":1:2)) {
// CHECK: @f(%x: i32 {test.mark} loc("a.f90":1:2))
  %0 = "arith.addi"(%x, %x) : (!word, !word) -> !word loc(#loc1)
  // CHECK: : i32 loc("caf\C3\A9.f90":3:4)
  %1 = "arith.addi"(%x, %x) : (!word, !word) -> !word loc(#named)
  // CHECK: : i32 loc("x"("caf\C3\A9.f90":3:4))
  func.return
  // CHECK: func.return loc("{{.*}}locations.mlir":10:3)
}
#loc1 = loc("caf\C3\A9.f90":3:4)
#named = loc("x"(#loc1))
