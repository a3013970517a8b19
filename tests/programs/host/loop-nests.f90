! Loop transformations under other directives, and collapse over irregular nests.
program loop_nests
  use omp_lib
  implicit none
  integer, parameter :: two = 2
  integer :: i, j, k, n, total, count, owner(10), order(20), grid(5, 4)
  n = 10

  ! A thread gets whole tiles, and whole unrolled iterations.
  !$omp parallel do num_threads(2) schedule(static, 1) default(none) shared(owner, n)
  !$omp unroll partial(two + 1)
  do 10 i = n, 1, -1
    owner(i) = omp_get_thread_num()
10 continue
  print '(10i2)', owner
  !$omp parallel do num_threads(3) collapse(2) schedule(static, 1)
  !$omp tile sizes(two, 3)
  do j = 1, 4
    do i = 1, 5
      grid(i, j) = omp_get_thread_num()
    end do
  end do
  print '(20i2)', grid
  total = 0
  !$omp target teams distribute parallel do reduction(+: total)
  !$omp tile sizes(2)
  !$omp unroll partial(2)
  do i = 1, n + 1, 2
    total = total + i
  end do
  print '(i3)', total

  count = 0
  !$omp tile sizes(two, two)
  rows: do j = 1, 3
    do i = 1, 3
      if (i == 2 .and. j == 2) cycle
      call note(10 * j + i)
    end do
  end do rows
  call show
  !$omp interchange
  do j = 1, 2
    !$omp reverse
    do i = 1, 6, 2
      call note(10 * j + i)
    end do
  end do
  !$omp unroll full
  do i = 1, 2
    call note(i)
  end do
  call show

  ! The iterations of a triangle are numbered through, past its empty rows.
  !$omp parallel do collapse(2) num_threads(3) schedule(static, 1) ordered lastprivate(i, j, k)
  do j = 1, 5
    do i = j, 3
      k = 10 * j + i
      !$omp ordered
      call note(100 * omp_get_thread_num() + k)
      !$omp end ordered
      if (i == 3) cycle
    end do
  end do
  call show
  print '(3i3)', i, j, k
  !$omp parallel num_threads(2)
  !$omp do collapse(3) ordered schedule(static, 2)
  do k = 1, 3
    do j = 3, k, -1
      do i = 2, j
        !$omp ordered
        call note(100 * k + 10 * j + i)
        !$omp end ordered
      end do
    end do
  end do
  !$omp end parallel
  call show

  total = 0
  !$omp target teams distribute parallel do collapse(two) reduction(+: total)
  do j = 1, n
    do i = 1, j
      total = total + i
    end do
  end do
  !$omp target map(total)
  !$omp teams distribute parallel do simd collapse(2) dist_schedule(static, 4) reduction(+: total)
  do j = 1, n
    do i = 1, j
      total = total + 1000
    end do
  end do
  !$omp end target
  print '(i6)', total

  !$omp parallel do collapse(2) private(k)
  do j = 1, 4
    k = j * j
    do i = 1, 5
      grid(i, j) = k + i
    end do
  end do
  !$omp parallel do collapse(2) private(k) schedule(static, 1)
  do j = 1, 4
    k = j
    do i = 1, 5
      if (i > 2) cycle
      grid(i, j) = grid(i, j) - k
    end do
    k = 0
  end do
  print '(20i3)', grid
contains
  subroutine note(value)
    integer :: value
    count = count + 1
    order(count) = value
  end subroutine
  subroutine show
    print '(20i4)', order(:count)
    count = 0
  end subroutine
end program
