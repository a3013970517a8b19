! A character variable is no scalar to OpenMP, so a kernel that mentions it maps it tofrom.
program strings_are_not_scalars
  implicit none
  character :: letter
  character(5) :: word
  integer :: number

  letter = 'a'; word = 'first'; number = 1
  !$omp target
  letter = 'b'; word = 'later'; number = 2
  !$omp end target
  print '(a,1x,a,1x,i0)', letter, word, number
end program
