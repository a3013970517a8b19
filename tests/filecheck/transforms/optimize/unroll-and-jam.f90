! RUN: xdsl-opt %s -p fir-prune,fir-unroll-and-jam | filecheck %s

! CHECK-LABEL: func.func @_QPproduct
! CHECK:         fir.do_loop
! CHECK:           fir.do_loop
! CHECK-COUNT-4:     arith.addf
! CHECK:         fir.do_loop
! CHECK:           fir.do_loop
! CHECK:             arith.addf
subroutine product(a, b, c)
  real :: a(50, 50), b(50), c(50)
  do k = 1, 50
    do i = 1, 50
      c(i) = c(i) + a(i, k) * b(k)
    end do
  end do
end subroutine

! Each sweep needs its neighbour's result from the sweep before.
! CHECK-LABEL: func.func @_QPrelax
! CHECK-NOT:   xomp.jammed
subroutine relax(c)
  real :: c(51)
  do k = 1, 50
    do i = 1, 50
      c(i) = c(i) + c(i + 1)
    end do
  end do
end subroutine
