subroutine start(event)
  integer(8) :: event
  !$omp task detach(event) default(none)
  call finish(event)
  !$omp end task
end
