subroutine s()
  external :: work
  !$omp declare target enter(work)
  !$omp target
  call work()
  !$omp end target
end
