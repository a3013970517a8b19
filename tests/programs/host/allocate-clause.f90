! A private variable takes its storage from the allocator that an allocate clause names.
program allocate_clause
  use omp_lib
  implicit none
  integer(omp_allocator_handle_kind) :: aligned
  integer :: x, table(3), misaligned, total
  aligned = omp_init_allocator(omp_default_mem_space, 1, [omp_alloctrait(omp_atk_alignment, 512)])
  x = 4
  table = [1, 2, 3]
  misaligned = 0
  total = 0
  !$omp parallel num_threads(3) firstprivate(x, table) reduction(+: misaligned, total) &
  !$omp   allocate(aligned: x) allocate(omp_default_mem_alloc: table)
  misaligned = misaligned + int(mod(loc(x), 512))
  total = total + x*sum(table)
  !$omp end parallel
  call omp_destroy_allocator(aligned)
  print '(i0,1x,i0)', misaligned, total
end program
