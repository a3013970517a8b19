! Scans work with several variables, arrays, a branching body, and on `do simd`.
program scan_forms
  implicit none
  integer :: a(8), sums(8), peaks(8), pairs(2, 8), s, m, pair(2), i
  a = [3, 1, 4, 1, 5, 9, 2, 6]
  s = 100
  m = 0
  pair = [10, 20]
  !$omp parallel num_threads(3)
  !$omp do simd reduction(inscan, +: s) reduction(inscan, max: m)
  do i = 1, 8
    if (mod(a(i), 2) == 1) s = s + a(i)
    m = max(m, a(i))
    !$omp scan inclusive(s, m)
    sums(i) = s
    peaks(i) = m
  end do
  !$omp do reduction(inscan, +: pair)
  do i = 8, 1, -1
    pairs(:, i) = pair
    !$omp scan exclusive(pair)
    pair = pair + [1, a(i)]
  end do
  !$omp end parallel
  print '(*(i0,:,1x))', sums, s
  print '(*(i0,:,1x))', peaks, m
  print '(*(i0,:,1x))', pairs, pair
end program
