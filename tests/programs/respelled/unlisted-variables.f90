! What a kernel uses without a clause: named constants, strings, and the categories of defaultmap.
module tables
  implicit none
  type :: pair_t
    integer :: both(2)
  end type
  integer, parameter :: primes(0:3) = [2, 3, 5, 7]
  type(pair_t), parameter :: pair = pair_t([8, 9])
end module

program main
  use tables, only: pair, table => primes
  implicit none
  character(3), parameter :: letters = 'abc'
  integer, parameter :: squares(3) = [1, 4, 9]
  integer :: i, total, gain, plain(2), scratch
  integer, allocatable :: grown(:)
  character(5) :: word
  total = 0
  !$omp target teams distribute parallel do reduction(+: total) default(none)
  do i = 1, 2
    total = total + squares(i) * table(i - 1) + pair%both(i) + ichar(letters(i:i)) - ichar('a')
  end do
  print '(i0)', total

  word = 'start'; gain = 1
  !$omp target private(scratch)
  scratch = 2; gain = 2
  word = 'done'
  !$omp end target
  call shout(word)
  print '(a, i2)', word, gain

  gain = 4; plain = 1; grown = [2, 2]
  !$omp target defaultmap(tofrom: scalar) defaultmap(to: aggregate) defaultmap(from: allocatable)
  gain = gain + plain(1)
  plain = -1; grown(:) = 3
  !$omp end target
  print '(*(i3))', gain, plain, grown
  !$omp target defaultmap(firstprivate) map(from: total)
  total = gain + plain(1) + grown(2)
  gain = -1; plain = -1; grown(:) = -1
  !$omp end target
  print '(*(i3))', total, gain, plain, grown

  ! Other directives map these variables.
  !$omp target map(tofrom: plain, grown)
  plain = 6; grown(:) = 7
  !$omp end target
  !$omp parallel num_threads(1) firstprivate(plain)
  plain = 8
  !$omp target firstprivate(plain, grown) map(from: total)
  total = plain(1) + grown(1)
  plain = -1
  !$omp end target
  !$omp end parallel
  print '(*(i3))', total, plain
contains
  subroutine shout(text)
    character(*) :: text
    !$omp target
    text(5:5) = '!'
    !$omp end target
  end subroutine
end program
