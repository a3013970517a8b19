! Arithmetic, conversions and intrinsics on every kind of integer, real, complex, logical and character.
program every_kind
  implicit none
  integer(1) :: i1 = -100
  integer(2) :: i2 = 3000
  integer(8) :: i8 = 5000000000_8
  integer(16) :: i16 = 2_16**100, wide(3) = [1_16, -2_16**70, 3_16]
  real(2) :: half = 1.5
  real(4) :: r4 = 2.75
  real(8) :: r8 = -1.0d0 / 3
  real(10) :: r10 = 1.0_10 / 3, longs(2) = [0.1_10, 0.2_10]
  complex(4) :: z4 = (1.0, 2.0)
  complex(8) :: z8 = (3.0d0, -4.0d0)
  complex(10) :: z10 = (0.5_10, 0.25_10)
  logical(1) :: l1 = .true.
  logical(8) :: l8(2) = [.false., .true.]
  character(3, 4) :: ucs = 4_'abc'
  character(3) :: narrow
  integer :: n = -3, k

  print '(*(i0,1x))', i1 / 7_1, i2 * 2_2, i8 + i1, i16 / i8, wide, mod(i16, 1000_16)
  print '(*(i0,1x))', int(r4), nint(r8 * 100), int(r10 * 300, 8), floor(-r4), ceiling(r4, 2)
  print '(*(i0,1x))', i2**2, 2**n, (-1)**n, 1**n, 3_8**(-n), i1**0, ishft(i8, n), popcnt(i16 - 1)
  print '(*(i0,1x))', leadz(i2), trailz(i8), ishftc(i2, 5), ibits(i8, 30, 4), sign(i2, -1_2), dim(5, n)
  print '(*(f0.5,1x))', real(half * half), r4**n, r8**2, r4**i8**0, r4**r8, real(i16, 8) / 1d28
  print '(*(f0.18,1x))', r10, longs, r10**n, real(r8, 10)
  print '(*(f0.5,1x))', erf(r4), erfc(r8), asinh(r4), acosh(r4), atanh(r8), gamma(r4), hypot(r4, 1.0)
  print '(*(f0.5,1x))', cosh(r4), atan2(r4, -1.0), anint(r4), aint(r8 * 10), modulo(r8, 2d0), scale(r4, n)
  print '(*(f0.4,1x))', z4 * z8, z4 / z8, z4**n, z8**2, z8**z4, abs(z8), conjg(z10) * z10
  print '(*(f0.4,1x))', twice4(z4), twice8(z8), twice10(z10), z8%im, cmplx(z10, kind=4), -z4
  print '(*(l1,1x))', l1, l8, l1 .neqv. l8(2), logical(l8(1), 2), z4 == z4, z4 /= z8, btest(i8, 9)
  narrow = ucs
  ucs = narrow(3:3) // narrow(1:2)
  print '(a,*(1x,i0))', narrow, (ichar(ucs(k:k)), k=1, 3), len_trim(ucs), index(ucs, 4_'b')
contains
  complex(4) function twice4(z)
    complex(4), value :: z
    twice4 = z + z
  end function
  complex(8) function twice8(z)
    complex(8), value :: z
    twice8 = z + z
  end function
  complex(10) function twice10(z)
    complex(10), value :: z
    twice10 = z + z
  end function
end program
