module data
  integer :: total
end module

use data
call inner
contains
  subroutine inner
    !$omp parallel
    !$omp task shared(total)
    total = 1
    !$omp end task
    !$omp end parallel
  end subroutine
end
