subroutine add(a, wanted)
  integer :: a(4), i
  logical :: wanted
  ! lacks: omp.simd
  !$omp parallel
  if (wanted) then
    !$omp loop
    do i = 1, 4
      a(i) = a(i) + 1
    end do
  end if
  !$omp end parallel
end
