! Indices that OpenMP makes private without a clause, and firstprivate on a composite construct.
program main
  implicit none
  integer :: i, j, k, l, v(3), sums(4), offset(2), a(10)
  character(len=12) :: row
  v = [4, 5, 6]; j = 66; k = 77; l = 88
  !$omp parallel num_threads(1)
  write (unit=row, fmt='(6i2)') ((v(k), k = 1, 3), l = 1, 2)
  !$omp end parallel
  !$omp task shared(row, v)
  if (v(1) > 0) read (row, '(3i2)') (v(4 - k), k = 1, 3)
  !$omp end task
  !$omp taskwait
  print '(a, *(i3))', row, v, k, l

  !$omp teams distribute num_teams(2) default(none) shared(sums)
  do i = 1, 4
    sums(i) = 0
    do j = 1, i
      sums(i) = sums(i) + j
    end do
  end do
  print '(*(i3))', sums, j

  offset = 5
  !$omp target teams map(tofrom: offset) map(from: a)
  !$omp distribute parallel do simd firstprivate(offset) simdlen(4)
  do i = 1, 10
    if (i == 10) offset(2) = i
    a(i) = offset(1) + 1
  end do
  !$omp end target teams
  print '(*(i3))', offset(2), sum(a)
end program
