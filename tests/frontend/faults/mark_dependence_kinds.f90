! has: taskdependin ->.*taskdependallmemory
subroutine s(x)
  !$omp task depend(in: x) depend(inout: omp_all_memory)
  !$omp end task
end subroutine
