! Whole-array assignment, intrinsics and I/O run in flang-rt, and their accesses count.
program main
  implicit none
  integer :: a(20), b(20), c(20), d(20), e(20), total
  real, allocatable :: f(:)
  character(8) :: word
  a = 1; b = 2; c = 3; d = 4; e = 5; word = 'original'

  !$omp target map(tofrom: a(1:10))
  a = 7 ! expect error: out-of-bounds a
  !$omp end target

  !$omp target map(alloc: b) map(from: total)
  total = sum(b) ! expect error: uninitialized-read b
  !$omp end target

  !$omp target map(from: c)
  c(1:19) = 0
  !$omp end target
  print *, c ! expect error: uninitialized-read c

  !$omp target data map(tofrom: d)
  !$omp target
  d = 9
  !$omp end target
  print *, d(2:20:3) ! expect warning: stale-read d
  !$omp end target data

  !$omp target data map(to: e)
  e = 6
  !$omp target map(from: total)
  total = maxval(e) ! expect warning: stale-read e
  !$omp end target
  !$omp end target data

  !$omp target map(from: word)
  word(1:4) = 'half'
  !$omp end target
  print *, word ! expect error: uninitialized-read word

  f = [1.0, 2.0]
  !$omp target enter data map(to: f)
  f = [1.0, 2.0, 3.0] ! expect warning: freed-while-mapped f
end program
