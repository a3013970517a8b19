subroutine s(j, step)
  integer(8) :: step
  !$omp do linear(j: step)
  do i = 1, 4
    j = j + step
  end do
end
