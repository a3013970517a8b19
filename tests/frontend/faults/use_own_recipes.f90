! lacks: reduction\(byref @add_reduction_byref_box_9xi32
subroutine tally(k)
  integer :: k(9)
  !$omp parallel reduction(+: k(2:3))
  k(2) = k(2) + 1
  !$omp end parallel
end subroutine
