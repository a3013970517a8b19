! Reductions over teams that fill no whole number of warps, for types of every width.
program reductions
  implicit none
  type span
    integer :: low, high
    real(8) :: weight
  end type
  !$omp declare reduction(widen: span: omp_out = span(min(omp_out%low, omp_in%low), &
  !$omp& max(omp_out%high, omp_in%high), omp_out%weight + omp_in%weight)) &
  !$omp& initializer(omp_priv = span(1000, -1000, 0))
  integer, allocatable :: bins(:, :)
  integer(1) :: small, bytes(3)
  integer(8) :: wide
  complex(8) :: z
  real :: peak
  logical :: any_even
  type(span) :: s
  integer :: threads, i
  allocate(bins(0:6, 3))
  do threads = 1, 75, 37
    bins = 1
    small = 0
    bytes = 0
    wide = 2_8**40
    z = (1, 0)
    peak = -1
    any_even = .false.
    s = span(50, 50, 0.5d0)
    !$omp target teams distribute parallel do num_teams(2) thread_limit(threads) &
    !$omp& reduction(+: wide, z) reduction(ieor: small) reduction(max: peak) reduction(.or.: any_even)
    do i = 1, 201
      wide = wide + 2_8**31*i
      z = z + cmplx(i, -2*i, 8)
      small = ieor(small, int(mod(i*i, 127), 1))
      peak = max(peak, real(mod(37*i, 199)))
      any_even = any_even .or. i == 200
    end do
    !$omp target teams distribute parallel do num_teams(2) thread_limit(threads) reduction(+: bins, bytes)
    do i = 1, 201
      bins(mod(i, 7), 1 + mod(i, 3)) = bins(mod(i, 7), 1 + mod(i, 3)) + i
      bytes(1 + mod(i, 3)) = bytes(1 + mod(i, 3)) + 1_1
    end do
    !$omp target parallel do num_threads(threads) map(tofrom: s) reduction(widen: s)
    do i = 1, 201
      s = span(min(s%low, 300 - i), max(s%high, i), s%weight + i)
    end do
    print '(i0,2f10.1,1x,i0,f7.1,l2,3i3)', wide, z, small, peak, any_even, bytes
    print '(7i6)', bins
    print '(2i5,f10.1)', s
  end do
end program
