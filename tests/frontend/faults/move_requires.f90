subroutine first
  !$omp target
  !$omp end target
end
subroutine second
  ! has: unified_address
  !$omp requires unified_address
end
