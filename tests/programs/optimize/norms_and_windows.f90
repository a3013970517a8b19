! norm2 where the squares leave the range of their kind, and sections around a subscript.
program norms_and_windows
  implicit none
  real(8) :: scales(5) = [0d0, 1d-200, 1d-100, 1d0, 1d200], wide(2)
  real :: narrow(2)
  integer :: i, g(-4:4) = [(i, i = -4, 4)]
  do i = 1, 5
    wide = [3, -4] * scales(i)
    narrow = [3, -4] * 10.0**(12 * i - 36)
    print '(2es11.3e3,i3)', norm2(wide), norm2(narrow), sum(g(i - 4:i - 2))
  end do
end program
