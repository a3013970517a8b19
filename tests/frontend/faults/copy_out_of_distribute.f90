! has: omp.lastprivate
subroutine final(k)
  !$omp teams distribute lastprivate(k)
  do i = 1, 9
    k = i
  end do
end subroutine
