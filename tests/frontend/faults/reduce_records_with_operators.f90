! has: omp.parallel reduction\(byref @xomp_r
subroutine tally
  type :: counter
    integer :: n(2) = 0
  end type
  !$omp declare reduction(+ : counter : omp_out%n = omp_out%n + omp_in%n)
  type(counter) :: c
  !$omp parallel reduction(+: c)
  c%n = c%n + 1
  !$omp end parallel
end subroutine
