! has: omp.atomic.update
subroutine peak(x, e)
  !$omp atomic compare
  if (x < e) x = e
end subroutine
