! Linear variables of any kind combine with collapse, simd, dynamic schedules and lastprivate.
program linear_combinations
  implicit none
  integer :: slots(40), k, step, last, i, j
  integer(8) :: wide
  slots = 0
  k = 1
  wide = 2_8**40
  step = 3
  !$omp parallel do num_threads(3) collapse(2) schedule(dynamic, 2) linear(k: step) linear(wide: -1)
  do j = 3, 1, -1
    do i = 2, 8, 2
      slots(k) = 10*j + i + int(2_8**40 - wide)*100
      k = k + step
      wide = wide - 1
    end do
  end do
  print '(*(i0,:,1x))', slots(1:34:3), k, wide
  k = 2
  !$omp parallel num_threads(3)
  !$omp do simd linear(k: 3) lastprivate(last)
  do i = 1, 7
    slots(k) = -i
    last = k
    k = k + 3
  end do
  !$omp end parallel
  print '(*(i0,:,1x))', slots(2:20:3), k, last
end program
