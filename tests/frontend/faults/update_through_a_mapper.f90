! has: mapper\(@\w*part\)[\s\S]*omp.target_update
! lacks: omp.target_exit_data
subroutine s
  type pair
    real :: a, b
  end type
  !$omp declare mapper(part: pair :: v) map(v%a)
  type(pair) :: x
  !$omp target update from(mapper(part): x)
end subroutine
