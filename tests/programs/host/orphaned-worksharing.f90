! Orphaned constructs, with every data clause, work inside a team and outside any.
program orphaned_worksharing
  implicit none
  integer :: total, both, table(3)
  integer, allocatable :: last(:)
  integer, pointer :: peak
  character(5) :: word
  allocate(last(2), peak)
  call reset()
  call work(10)
  call show()
  call reset()
  !$omp parallel num_threads(4)
  call work(10)
  !$omp end parallel
  call show()
contains
  subroutine reset()
    total = 0; both = 7; table = 1; last = 0; peak = -1; word = 'none'
  end subroutine
  subroutine show()
    print '(a,*(1x,i0))', word, total, both, table, last, peak
  end subroutine
  subroutine work(n)
    integer, intent(in) :: n
    integer :: i, token
    integer, allocatable :: note(:)
    !$omp do firstprivate(both) lastprivate(both, last) reduction(max: peak) schedule(guided, 2)
    do i = 1, n
      if (i == n) both = both*n
      last = [i, -i]
      peak = max(peak, mod(7*i, 11))
    end do
    !$omp sections reduction(*: table) lastprivate(word)
    !$omp section
    table(1) = table(1)*2
    word = 'first'
    !$omp section
    table = table*3
    !$omp section
    word = 'third'
    !$omp end sections
    !$omp single
    token = 5
    note = [4, 5, 6]
    !$omp end single copyprivate(token, note)
    !$omp do simd reduction(+: total) schedule(simd: static, 3)
    do i = 1, n
      block
        integer :: scratch(i)
        scratch = token
        total = total + sum(scratch) + sum(note)
      end block
    end do
  end subroutine
end program
