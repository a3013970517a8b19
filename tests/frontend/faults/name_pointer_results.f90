! has: omp.task depend\(taskdependin
subroutine s
  real, target :: x
  !$omp task depend(in: place())
  !$omp end task
contains
  function place()
    real, pointer :: place
    place => x
  end function
end subroutine
