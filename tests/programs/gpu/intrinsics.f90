! Intrinsics in a kernel: folds with and without masks, text, remainders, powers and mathematics.
program intrinsics
  implicit none
  integer, target :: a(3, 2)
  integer :: whole(10), n
  real(8) :: x(4), reals(14)
  real :: y
  complex(8) :: z(3)
  complex :: w(2)
  logical :: odd(3, 2), flags(8)
  character(5) :: word
  a = reshape([3, -1, 4, 1, -5, 8], [3, 2])
  odd = mod(a, 2) /= 0
  x = [3d0, -4d0, 12d0, 0.5d0]
  y = 0.25
  z(1:2) = [(3d0, 4d0), (1d0, -2d0)]
  w = [(6.0, 8.0), (0.0, 2.0)]
  n = 3
  word = 'abc'
  !$omp target map(to: a, odd, x, word) map(tofrom: z, w) map(from: whole, reals, flags)
  block
    integer, pointer :: p(:)
    whole(1) = sum(a)
    whole(2) = product(a, mask=odd)
    whole(3) = maxval(a, mask=odd)
    whole(4) = minval(a(1:3:2, :))
    whole(5) = count(odd)
    whole(6) = dot_product(a(:, 1), a(3:1:-1, 2))
    whole(7) = modulo(-7, n)
    whole(8) = a(3, 1)**n
    whole(9) = nint(x(3)/5)
    whole(10) = floor(-x(4)) + ceiling(y)
    reals(1) = sum(x)
    reals(2) = maxval(x)
    reals(3) = minval(x(2:), mask=x(2:) > 0)
    reals(4) = norm2(x(:3))
    reals(5) = modulo(x(2), x(1))
    reals(6) = mod(x(2), x(1))
    reals(7) = x(2)**n
    reals(8) = x(3)**x(4)
    reals(9) = sin(x(4)) + cos(y) + tan(x(4)) + atan2(x(1), x(2))
    reals(10) = exp(x(4)) + log(x(1)) + log10(y) + tanh(y)
    reals(11) = erf(x(4)) + gamma(x(1)) + hypot(x(1), x(2)) + asinh(y)
    reals(12) = abs(z(1))
    reals(13) = abs(w(1))
    reals(14) = sqrt(y) + anint(x(4)) + sign(x(1), x(2))
    z(3) = z(1)/z(2)
    w(2) = w(1)/w(2)
    p => a(:, 2)
    flags(1) = any(odd)
    flags(2) = all(odd)
    flags(3) = word == 'abc'
    flags(4) = word < 'abd'
    flags(5) = word(:2) >= word
    flags(6) = associated(p, a(:, 2))
    flags(7) = associated(p, a(:, 1))
    flags(8) = maxval(x(:n - 3)) <= -huge(x)
  end block
  !$omp end target
  print '(10i5)', whole
  print '(7f10.4)', reals
  print '(4f8.3)', z(3), w(2)
  print '(8l2)', flags
end program
