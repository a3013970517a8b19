subroutine s(k)
  common /first/ i
  common /second/ j
  ! has: omp.parallel private\(@_QFsEi_firstprivate.*@_QFsEj_firstprivate
  !$omp parallel firstprivate(/first/, /second/)
  k = i + j
  !$omp end parallel
  !$omp target map(/first/)
  i = 1
  !$omp end target
  ! has: map.info.*name = "i"
end
