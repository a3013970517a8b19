! Each form of atomic compare, on the host and in a kernel.
program atomic_compare
  implicit none
  type :: cell
    integer(8) :: slots(2)
  end type
  type(cell) :: c
  integer :: i, max, low, count, seen, winners, before, after
  real :: peak
  logical :: done, flag

  max = 0
  low = 100
  peak = 0
  count = 0
  winners = 0
  c%slots = 0
  !$omp parallel do default(none) shared(max, low, peak, count, c) private(seen, done) &
  !$omp   reduction(+: winners)
  do 10 i = 1, 50
    !$omp atomic compare
    if (max < i) max = i
    !$omp atomic compare seq_cst fail(acquire)
    if (i + 1 .lt. low) then
      low = i + 1
    end if
    !$omp end atomic
    seen = 0
    done = .false.
    do while (.not. done)
      !$omp atomic compare capture weak
      done = count == seen
      if (done) then
        count = seen + 1
      else
        seen = count
      end if
      !$omp end atomic
    end do
    !$omp atomic compare capture
    done = c%slots(2) == 0
    if (done) c%slots(2) = 7
    !$omp end atomic
    if (done) winners = winners + 1
    !$omp atomic compare
10  if (0.5d0 * i > peak) peak = 0.5d0 * i
  print '(2i4, f6.1, 4i4)', max, low, peak, count, c%slots, winners

  !$omp atomic compare capture
  before = low
  if (low > 1) low = 1
  !$omp end atomic
  !$omp atomic update compare capture
  if (low == 1.5) then
    low = 9
  end if
  after = low
  !$omp end atomic
  !$omp atomic compare capture
  if (low .eq. 2) then
    low = 9
  else
    seen = low
  end if
  !$omp end atomic
  flag = .false.
  !$omp atomic compare
  if (flag .eqv. low > 5) flag = .true.
  print '(4i3, l2)', before, after, seen, low, flag

  winners = 0
  !$omp target teams distribute parallel do map(peak, count) private(seen) reduction(+: winners)
  do i = 1, 100
    !$omp atomic compare
    if (peak < i) peak = i
    !$omp atomic compare capture
    seen = count
    if (count == 50) count = 0
    !$omp end atomic
    if (seen == 50) winners = winners + 1
  end do
  print '(f6.1, 2i3)', peak, count, winners
end program
