! has: reduction\(@add_reduction_i32
subroutine lessen(k)
  !$omp parallel reduction(-: k)
  k = k - 1
  !$omp end parallel
end subroutine
