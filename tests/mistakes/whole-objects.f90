! Mistakes with whole records, strings, complex numbers and common blocks.
module kinds
  implicit none
  type :: particle
    real(8) :: position(3), mass
  end type
  type :: node
    integer :: value
    type(node), pointer :: next => null()
  end type
end module

program main
  use kinds
  implicit none
  type(particle) :: swarm(6), one
  type(node), target :: head, tail
  complex :: z(4), w
  character(4) :: words(3)
  logical :: same
  real, allocatable :: m(:, :)
  real :: left(4), right(4), x
  integer :: n
  common /halves/ left, right

  swarm = particle(0, 1)
  !$omp target map(to: swarm(1:3)) map(from: one)
  one = swarm(4) ! expect error: out-of-bounds swarm
  !$omp end target

  !$omp target map(from: swarm)
  swarm%mass = 2
  !$omp end target
  print *, sum(swarm%mass)
  print *, sum(swarm%position(2)) ! expect error: uninitialized-read swarm

  head%value = 1; head%next => tail; tail%value = 2
  !$omp target map(to: head) map(from: n)
  n = head%next%value ! expect error: unmapped-access next
  !$omp end target

  z = 1
  !$omp target map(alloc: z) map(from: w)
  w = z(1) * z(2) ! expect error: uninitialized-read z
  !$omp end target

  words = 'same'
  !$omp target map(alloc: words) map(from: same)
  same = words(1) == words(2) ! expect error: uninitialized-read words
  !$omp end target

  allocate(m(8, 8))
  m = 1
  !$omp target map(to: m(:, 3:4)) map(from: x)
  x = sum(m(2, :)) ! expect error: out-of-bounds m
  !$omp end target
  !$omp target map(alloc: m) map(from: x)
  x = maxval(matmul(m, m)) ! expect error: uninitialized-read m
  !$omp end target
  !$omp target map(from: m)
  m = m + 1 ! expect error: uninitialized-read m
  !$omp end target

  left = 1; right = 2
  !$omp target data map(to: left)
  left(2) = 5
  !$omp target map(from: x)
  !$omp atomic read ! expect warning: stale-read left
  x = left(2)
  !$omp end target
  !$omp end target data

  n = 0
  !$omp target parallel map(from: n)
  !$omp atomic ! expect error: uninitialized-read n
  n = n + 1
  !$omp end target parallel
end program
