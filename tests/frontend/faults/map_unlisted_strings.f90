subroutine s(word)
  character(4) :: word
  ! has: tofrom\) capture\(ByRef\).*name = "word"
  !$omp target
  word = 'done'
  !$omp end target
end
