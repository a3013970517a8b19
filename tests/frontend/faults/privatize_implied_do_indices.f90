subroutine s(v)
  integer :: v(3)
  ! has: omp.parallel private\(@_QFsEk_private
  !$omp parallel
  print *, (v(k), k = 1, 3)
  !$omp end parallel
end
