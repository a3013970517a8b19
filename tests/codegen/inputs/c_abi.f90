! Passes structs, complex numbers and descriptors to c_abi.c, which calls back.
module c_abi
  use iso_c_binding
  implicit none
  type, bind(c) :: floats
    real(c_float) :: a, b, c
  end type
  type, bind(c) :: mixed
    integer(c_int) :: a
    real(c_double) :: b
  end type
  type, bind(c) :: large
    integer(c_long) :: a(3)
  end type
  type, bind(c) :: bytes
    integer(c_signed_char) :: a(3)
  end type
  type, bind(c) :: extended
    real(10) :: a
  end type
  type, bind(c) :: longs
    integer(c_long) :: a, b
  end type
  interface
    type(floats) function structs(w, x, y, z) bind(c)
      import
      type(floats), value :: w
      type(mixed), value :: x
      type(large), value :: y
      type(bytes), value :: z
    end function
    type(large) function one_integer_register_left(a, b, c, d, x, e, f) bind(c)
      import
      integer(c_long), value :: a, b, c, d, e
      type(longs), value :: x
      integer(c_signed_char), value :: f
    end function
    complex(8) function one_float_register_left(a, b, c, d, e, f) bind(c)
      complex(8), value :: a, b, c, e
      real(8), value :: d, f
    end function
    type(extended) function oddities(x, z, q, letter, flag) bind(c)
      import
      type(extended), value :: x
      complex(4), value :: z
      complex(10), value :: q
      character, value :: letter
      logical(c_bool), value :: flag
    end function
    subroutine describe(matrix, text) bind(c)
      real(8) :: matrix(:, :)
      character(*) :: text
    end subroutine
  end interface
contains
  type(mixed) function called_back(x, y, z) bind(c)
    type(floats), value :: x
    type(large), value :: y
    complex, value :: z
    called_back = mixed(int(y%a(3)), x%c + z%im)
    y%a = 0
  end function
end module

program main
  use c_abi
  real(8) :: matrix(3, 4) = 0
  print '(*(f0.0,:,1x))', structs(floats(1, 2, 3), mixed(4, 5), large([6, 7, 8]), bytes([9_1, 0_1, -1_1]))
  print '(*(i0,:,1x))', one_integer_register_left(1_8, 2_8, 3_8, 4_8, longs(5, 6), 7_8, -8_1)
  print '(*(f0.0,:,1x))', one_float_register_left((1d0, 2d0), (3d0, 4d0), (5d0, 6d0), 7d0, (8d0, 9d0), 1d0)
  print '(f0.1)', oddities(extended(1.5), (0., 3.), (0._10, 5._10), 'A', .true._1)
  flush (6)
  call describe(matrix(::2, 2:), 'text')
end program
