! Loops that end at the limits of their index's kind, or span more than it holds, do not overflow.
program loop_extremes
  implicit none
  integer :: i, top, bottom, stride, trips, last
  integer(8) :: wide, total
  top = huge(top)
  bottom = -top - 1
  trips = 0
  !$omp parallel do num_threads(3) reduction(+: trips) lastprivate(last)
  do i = top - 4, top
    trips = trips + 1
    last = i
  end do
  print '(a,*(1x,i0))', 'to the top', trips, last
  trips = 0
  !$omp parallel do num_threads(3) schedule(static, top) reduction(+: trips) lastprivate(last)
  do i = bottom + 6, bottom, -3
    trips = trips + 1
    last = i
  end do
  print '(a,*(1x,i0))', 'to the bottom', trips, last
  do stride = -1000000000, 1000000000, 2000000000
    total = 0
    !$omp parallel do num_threads(2) schedule(guided) reduction(+: total)
    do i = -2*stride, 2*stride, stride
      total = total + abs(i)
    end do
    print '(a,1x,i0)', 'across', total
  end do
  trips = 0
  !$omp parallel do num_threads(3) schedule(dynamic) reduction(+: trips)
  do wide = -huge(wide), huge(wide), 2_8**62
    trips = trips + 1
  end do
  print '(a,1x,i0)', 'wide', trips
end program
