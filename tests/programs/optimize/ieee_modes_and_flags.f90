! Arithmetic follows the rounding mode in force, and raises its flags where the program has it.
module m
  use ieee_arithmetic
  implicit none
contains
  real(8) function third(x)
    real(8), intent(in) :: x
    third = x / 3
  end function

  ! First called in each direction, with a literal that is not exact.
  real(8) function tenth_up()
    tenth_up = 0.3d0
  end function
  real(8) function tenth_down()
    tenth_down = 0.3d0
  end function

  subroutine results(mode, r)
    type(ieee_round_type), intent(in) :: mode
    real(10), intent(out) :: r(11)
    real(8) :: one, two, shared(4), on_device, sum
    real(10) :: wide
    real(4) :: single
    integer(8) :: odd
    integer :: i
    one = 1; two = 2; single = 1; wide = 1; odd = 2_8**60 + 1; sum = 0
    call ieee_set_rounding_mode(mode)
    do i = 1, 100
      sum = sum + 0.1d0
    end do
    !$omp parallel do
    do i = 1, 4
      shared(i) = one / 3
    end do
    !$omp target map(from: on_device)
    on_device = one / 3
    !$omp end target
    r(1) = one / 3
    r(2) = single / 3
    r(3) = wide / 3
    r(4) = third(one)
    r(5) = sqrt(two)
    r(6) = real(odd, 8)
    r(7) = real(odd, 4)
    r(8) = real(one + epsilon(one), 4)
    r(9) = sum
    r(10) = shared(4)
    r(11) = on_device
  end subroutine

  subroutine flags(big)
    real :: big, x
    logical :: before, after
    call ieee_set_flag(ieee_overflow, .false.)
    call ieee_get_flag(ieee_overflow, before)
    x = big * big
    call ieee_get_flag(ieee_overflow, after)
    print '(2l2)', before, after
    x = 0
    call ieee_get_flag(ieee_divide_by_zero, before)
    x = big / x
    call ieee_get_flag(ieee_divide_by_zero, after)
    print '(2l2)', before, after
    call ieee_set_flag(ieee_all, .false.)
  end subroutine
end module

program p
  use m
  real(10) :: up(11), down(11), zero(11)
  real(8) :: high, low, a, b, three
  call results(ieee_up, up)
  call results(ieee_down, down)
  call results(ieee_to_zero, zero)
  print '(11l2)', up > down, zero == down
  three = 3 + command_argument_count()
  call ieee_set_rounding_mode(ieee_up)
  high = 1 / three
  a = tenth_up()
  call ieee_set_rounding_mode(ieee_down)
  low = 1 / three
  b = tenth_down()
  call ieee_set_rounding_mode(ieee_nearest)
  print '(2l2)', high > low, a == b
  call flags(1e30)
end program
