! RUN: xdsl-opt %s -p fir-inline-copies | filecheck %s

subroutine columns(a, whole)
  real :: a(:, :), column(3)
  real, allocatable :: whole(:)
  ! CHECK-LABEL: omp.loop_nest
  !$omp parallel do private(column)
  do j = 1, 100
    ! CHECK:      [[THREE:%.*]] = arith.constant 3 : index
    ! CHECK:      fir.do_loop %{{.*}} to [[THREE]]
    ! CHECK:        [[VALUE:%.*]] = fir.load
    ! CHECK:        fir.store [[VALUE]]
    column = a(:, j)
    ! These may overlap, and this may have to be allocated.
    ! CHECK-COUNT-2: fir.call @_FortranAAssign
    a(:, j) = a(j, :)
    whole = column
  end do
end subroutine
