subroutine s(a)
  real :: a(9)
  ! has: omp.distribute private\(.*@_QFsEj_private
  !$omp teams distribute
  do i = 1, 9
    do j = 1, i
      a(i) = a(i) + j
    end do
  end do
end
