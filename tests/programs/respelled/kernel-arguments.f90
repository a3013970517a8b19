! A dummy procedure in a kernel, maps of what an outer construct shares, an iterator's bounds,
! scalars that are mapped though unlisted, and the last indices of a triangular `simd` nest.
module work
contains
  real function twice(x)
    !$omp declare target
    twice = 2 * x
  end function

  subroutine apply(f, g, x)
    procedure(twice) :: f
    interface
      real function g(x)
      end function
    end interface
    !$omp target map(x)
    x = f(x) + g(1.0)
    !$omp end target
  end subroutine
end module

program main
  use work
  type :: row_t
    integer :: n
    integer, pointer :: p(:)
  end type
  type(row_t) :: rows(2)
  integer, target :: aimed_at
  x = 3
  call apply(twice, twice, x)
  !$omp parallel num_threads(1) shared(x) firstprivate(k)
  !$omp target map(x, fresh, k)
  x = x + 1; fresh = 5; k = 1
  !$omp end target
  !$omp end parallel
  print '(2f5.1)', x, fresh

  do j = 1, 2
    allocate (rows(j)%p(3), source=0)
    rows(j)%n = j + 1
  end do
  !$omp target data map(iterator(i = 1:2), tofrom: rows(i)%p(1:rows(i)%n))
  !$omp target
  rows(1)%p(1:2) = 1; rows(2)%p(1:3) = 2
  !$omp end target
  rows%n = 1
  !$omp end target data
  print '(*(i2))', rows(1)%p, rows(2)%p

  aimed_at = 1; m = 1; n = 1
  associate (other_name => m)
    !$omp target
    aimed_at = 2; other_name = 3; n = 4
    !$omp end target
  end associate
  print '(*(i2))', aimed_at, m, n

  !$omp parallel do simd collapse(2)
  do m = 1, 3
    do n = 1, m
    end do
  end do
  print '(*(i2))', m, n
end program
