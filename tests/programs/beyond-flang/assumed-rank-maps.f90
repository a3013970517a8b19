! An assumed-rank array is mapped at its actual rank.
program assumed_rank_maps
  implicit none
  integer :: n, table(3, 2)
  n = 1
  table = 0
  call any_rank(n)
  call any_rank(table)
  call any_rank(table(1, :))
  print '(a,*(1x,i0))', 'ranks', n, table
contains
  subroutine any_rank(a)
    integer :: a(..)
    !$omp target data map(tofrom: a)
    !$omp target
    select rank (a)
    rank (0)
      a = a + 1
    rank (1)
      a(2) = a(2) + size(a)
    rank (2)
      a(2, 2) = a(2, 2) + size(a)
    end select
    !$omp end target
    select rank (a)
    rank (2)
      a(2, 2) = -1
    end select
    !$omp end target data
  end subroutine
end program
