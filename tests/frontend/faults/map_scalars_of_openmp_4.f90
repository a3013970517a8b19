subroutine s(n)
  ! version: 40
  integer :: n
  ! has: tofrom\) capture\(ByRef\).*name = "n"
  !$omp target
  n = 1
  !$omp end target
end
