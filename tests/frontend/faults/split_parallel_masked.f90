subroutine scratch(k)
  ! has: omp.parallel.*private
  !$omp parallel masked default(private)
  k = 2
  !$omp end parallel masked
end
