subroutine count
  common /block/ k
  ! has: omp.simd.*linear
  ! lacks: call @_QPxomp
  !$omp simd linear(k)
  do i = 1, 4
    k = k + 1
  end do
end
