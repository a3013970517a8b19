! has: omp.taskwait depend\(taskdependin
subroutine s(x)
  !$omp taskwait depend(in: x)
end subroutine
