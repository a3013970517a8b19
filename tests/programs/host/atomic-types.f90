! Atomics work on every intrinsic type and width, with either operand order and any memory order.
program atomic_types
  implicit none
  integer(1) :: tiny
  integer(2) :: small
  integer(8) :: wide, taken, tickets
  integer(16) :: widest
  integer :: flipped, lowest, i, swapped, before, befores
  real :: halves
  real(8) :: scaled, peak
  real(10) :: extended
  complex :: z
  complex(8) :: zz, after
  logical :: odd
  tiny = 0; small = 0; wide = 0; widest = 2_16**70; tickets = 0
  flipped = 3; lowest = 99; swapped = 0; befores = 0
  halves = 0; scaled = 1; peak = 0; extended = 0; z = 0; zz = 0; odd = .false.
  !$omp parallel do num_threads(4) private(taken, before, after) reduction(+: tickets, befores)
  do i = 1, 40
    !$omp atomic
    tiny = tiny + 3_1
    !$omp atomic seq_cst
    small = ior(small, int(ishft(1, mod(i, 10)), 2))
    !$omp atomic capture acq_rel
    wide = wide - 2
    taken = wide
    !$omp end atomic
    tickets = tickets + taken
    !$omp atomic
    widest = widest + i
    !$omp atomic release
    flipped = 10 - flipped
    !$omp atomic
    lowest = min(50 - i, lowest)
    !$omp atomic capture
    before = swapped
    swapped = i
    !$omp end atomic
    befores = befores + before
    !$omp atomic
    halves = halves - 0.5
    !$omp atomic
    scaled = scaled*2
    !$omp atomic
    peak = max(peak, real(mod(7*i, 31), 8))
    !$omp atomic
    extended = extended + i
    !$omp atomic
    z = z + (1, -2)
    !$omp atomic capture
    zz = zz + i
    after = zz
    !$omp end atomic
    !$omp atomic
    odd = odd .neqv. i <= 7
  end do
  print '(*(i0,:,1x))', tiny, small, wide, tickets, widest, flipped, lowest, befores + swapped
  print '(*(f0.1,:,1x))', halves, scaled, peak, extended, z, real(zz)
  print '(l1)', odd
end program
