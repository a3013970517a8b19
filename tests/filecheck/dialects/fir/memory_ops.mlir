// RUN: XDSL_ROUNDTRIP
// RUN: fir-opt-22 %s > %t
// RUN: xdsl-opt %s | fir-opt-22 | diff %t -

func.func @allocate(%n: index, %len: i32) {
  // CHECK: fir.alloca !fir.array<?x!fir.char<1,?>>(%len : i32), %n {bindc_name = "a", pinned}
  %a = fir.alloca !fir.array<?x!fir.char<1,?>>(%len : i32), %n {bindc_name = "a", pinned}
  // CHECK: fir.allocmem !fir.array<?x?xf32>, %n, %n
  %heap = fir.allocmem !fir.array<?x?xf32>, %n, %n
  // CHECK: fir.freemem %heap : !fir.heap<!fir.array<?x?xf32>>
  fir.freemem %heap : !fir.heap<!fir.array<?x?xf32>>
  return
}

func.func @access(%x: !fir.ref<i32>, %a: !fir.ref<!fir.char<1,2>>, %wide: !fir.ref<!fir.char<4,2>>) {
  // CHECK: fir.load %x {nontemporal} : !fir.ref<i32>
  %v = fir.load %x {nontemporal} : !fir.ref<i32>
  // CHECK: fir.store %v to %x : !fir.ref<i32>
  fir.store %v to %x : !fir.ref<i32>
  // CHECK: fir.copy %a to %a no_overlap : !fir.ref<!fir.char<1,2>>, !fir.ref<!fir.char<1,2>>
  fir.copy %a to %a no_overlap : !fir.ref<!fir.char<1,2>>, !fir.ref<!fir.char<1,2>>
  // CHECK: fir.char_convert %a for %v to %wide : !fir.ref<!fir.char<1,2>>, i32, !fir.ref<!fir.char<4,2>>
  fir.char_convert %a for %v to %wide : !fir.ref<!fir.char<1,2>>, i32, !fir.ref<!fir.char<4,2>>
  // CHECK: fir.prefetch %x {read, data, localityHint = 3 : i32} : !fir.ref<i32>
  fir.prefetch %x {read, data, localityHint = 3 : i32} : !fir.ref<i32>
  // CHECK: fir.prefetch %x {write, instruction, localityHint = 0 : i32} : !fir.ref<i32>
  fir.prefetch %x {write, instruction, localityHint = 0 : i32} : !fir.ref<i32>
  return
}

func.func @declare(%x: !fir.ref<i32>, %value: !fir.array<?xf32>, %a: !fir.ref<!fir.array<?xf32>>, %shape: !fir.shape<1>) {
  // CHECK: fir.dummy_scope : !fir.dscope
  %scope = fir.dummy_scope : !fir.dscope
  // CHECK: fir.declare %a(%shape) dummy_scope %scope arg 2 {uniq_name = "a"} : (!fir.ref<!fir.array<?xf32>>, !fir.shape<1>, !fir.dscope) -> !fir.ref<!fir.array<?xf32>>
  %d = fir.declare %a(%shape) dummy_scope %scope arg 2 {uniq_name = "a"} : (!fir.ref<!fir.array<?xf32>>, !fir.shape<1>, !fir.dscope) -> !fir.ref<!fir.array<?xf32>>
  // CHECK: fir.address_of(@block) : !fir.ref<!fir.array<8xi8>>
  %common = fir.address_of(@block) : !fir.ref<!fir.array<8xi8>>
  // CHECK: fir.declare %x storage(%common[4]) {uniq_name = "x"} : (!fir.ref<i32>, !fir.ref<!fir.array<8xi8>>) -> !fir.ref<i32>
  %e = fir.declare %x storage(%common[4]) {uniq_name = "x"} : (!fir.ref<i32>, !fir.ref<!fir.array<8xi8>>) -> !fir.ref<i32>
  // CHECK: fir.save_result %value to %a(%shape) : !fir.array<?xf32>, !fir.ref<!fir.array<?xf32>>, !fir.shape<1>
  fir.save_result %value to %a(%shape) : !fir.array<?xf32>, !fir.ref<!fir.array<?xf32>>, !fir.shape<1>
  return
}
