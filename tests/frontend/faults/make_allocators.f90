subroutine fill(a)
  use omp_lib
  integer :: a(4)
  !$omp target uses_allocators(omp_const_mem_alloc)
  a = 1
  !$omp end target
end
