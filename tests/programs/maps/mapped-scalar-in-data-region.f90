! A scalar that a kernel maps is not also firstprivate, although Flang 22 can make it both.
program mapped_scalar_in_data_region
  implicit none
  logical :: seen
  integer :: n, a(2) = 0
  seen = .false.
  call mark()
  print '(l1)', seen
contains
  subroutine mark()
    do n = 1, 2
      !$omp target data map(to: a(1:n)) map(tofrom: seen, n)
      !$omp target map(alloc: a(1:n)) map(tofrom: seen, n)
      seen = .true.
      !$omp end target
      if (seen .and. n == 1) stop 1
      !$omp end target data
    end do
  end subroutine
end program
