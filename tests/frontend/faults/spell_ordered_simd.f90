subroutine fill(a)
  integer :: a(4)
  ! has: par_level_simd
  !$omp ordered simd
  a = 1
  !$omp end ordered
end
