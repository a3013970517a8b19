subroutine caller
  ! lacks: call @_QPxomp
  !$omp dispatch
  call base
end
