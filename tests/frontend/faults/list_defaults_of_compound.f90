subroutine scratch(k)
  ! has: Ek_private
  !$omp distribute parallel do default(private)
  do i = 1, 4
    k = i
  end do
end
