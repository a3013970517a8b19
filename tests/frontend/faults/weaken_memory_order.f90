subroutine add(k)
  !$omp requires atomic_default_mem_order(acq_rel)
  ! has: memory_order\(release\)
  !$omp atomic
  k = k + 1
end
