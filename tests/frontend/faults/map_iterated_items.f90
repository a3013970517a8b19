! has: omp.target_enter_data[\s\S]*omp.target [\s\S]*omp.target_exit_data
subroutine s
  type row
    real, pointer :: p
  end type
  type(row) :: rows(4)
  !$omp target map(iterator(i = 1:4), tofrom: rows(i)%p)
  rows(2)%p = 1
  !$omp end target
end subroutine
