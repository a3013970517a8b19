! has: omp.depobj.* depend\(taskdependout
! has: omp.depobj.* update\(taskdependin\)
! has: omp.depobj.* destroy
subroutine s(x, object)
  integer(8) :: object
  !$omp depobj(object) depend(out: x)
  !$omp depobj(object) update(in)
  !$omp depobj(object) destroy
end subroutine
