! has: omp.wsloop.*reduction\(byref @xomp_r
subroutine find(a, k)
  real :: a(9)
  !$omp parallel do lastprivate(conditional: k)
  do i = 1, 9
    if (a(i) > 0) k = i
  end do
end subroutine
