subroutine give_up
  ! has: StopStatementText
  !$omp error at(execution) message('no')
end
