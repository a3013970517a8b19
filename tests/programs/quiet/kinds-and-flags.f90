! Extended and half precision, 128-bit integers, IEEE flags, namelists and files.
program main
  use ieee_arithmetic
  use iso_c_binding
  implicit none
  real(10) :: x, v(3)
  complex(10) :: z
  integer(16) :: big
  real(2) :: h
  real :: zero, y
  logical :: flag
  integer :: a, b(2), u
  namelist /grp/ a, b
  character(40) :: line
  x = 1; x = x / 3; v = [x, x * x, -x]
  z = cmplx(x, 2, 10); z = z * z / (z + 1)
  big = 2_16**100; h = 1.5; h = h * h
  print *, v, sum(v), z, big / 7, real(big, 8), real(h), x**5, mod(x, 0.1_10)
  zero = command_argument_count()
  call ieee_set_flag(ieee_divide_by_zero, .false.)
  y = 1 / zero
  call ieee_get_flag(ieee_divide_by_zero, flag)
  print *, y, flag, ieee_is_nan(zero / zero), ieee_is_finite(y), ieee_class(y) == ieee_positive_inf
  call ieee_set_rounding_mode(ieee_up)
  y = (1 + zero) / 3
  call ieee_set_rounding_mode(ieee_nearest)
  print *, y, ieee_next_after(y, 1.0), bessel_j0(y), erf(y), y**y, (2.0, 1.0)**y
  y = zero + 2.5
  print *, ieee_int(2.5, ieee_up), ieee_int(y, ieee_up), ieee_int(y, ieee_down), ieee_rint(-y, ieee_down)
  call ieee_set_flag(ieee_all, .false.)
  line = '&grp a=1 b=2,3 /'
  read (line, nml=grp)
  open (newunit=u, status='scratch', form='unformatted')
  write (u) a, b
  rewind (u)
  read (u) b, a
  close (u)
  print *, a, b
  call execute_command_line('true')
end program
