subroutine fill(a)
  integer, allocatable :: a(:)
  ! has: omp.allocate_dir.*align\(64\)
  !$omp allocators allocate(align(64): a)
  allocate(a(4))
end
