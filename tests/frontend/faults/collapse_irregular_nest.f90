subroutine fill(a)
  integer :: a(4, 4), i, j
  !$omp do collapse(2)
  do j = 1, 4
    do i = 1, j
      a(i, j) = i
    end do
  end do
end
