subroutine s(x)
  x = 0
  ! has: omp.critical \{\s*omp.terminator loc\("[^"]*":4:9\)
  !$omp critical
  !$omp end critical
end
