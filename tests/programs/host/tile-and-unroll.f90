! Tiling runs a nest tile by tile, with partial tiles at the edges; unrolling changes nothing.
program tile_and_unroll
  implicit none
  integer :: order(5, 3), n, i, j
  n = 0
  !$omp tile sizes(2, 3)
  do i = 1, 3
    do j = 5, 1, -1
      n = n + 1
      order(j, i) = n
    end do
  end do
  print '(5i3)', order
  !$omp unroll
  do i = 2, n, 4
    order(1, 1) = order(1, 1) + i
  end do
  print '(i0)', order(1, 1)
end program
