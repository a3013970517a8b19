subroutine work
  integer :: a(4)
  ! has: omp.allocate_dir.*align\(64\)
  !$omp allocate(a) align(64)
  call fill(a)
end
