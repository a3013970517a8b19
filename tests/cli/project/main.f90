! The host's copy of each variable is spoilt, so a kernel that used it would be found out.
program main
  use kernels
  use shapes
  implicit none
  type(bag_t) :: bag
  class(shape_t), allocatable :: shape
  procedure(unary), pointer :: f
  integer :: x, first, base, step
  common /origin/ base, step
  !$omp declare target(/origin/)

  level = 10
  table = [1000]
  !$omp target update to(level)
  !$omp target enter data map(always, to: table)
  level = -1
  table = -1
  base = -1
  step = -1

  first = ticket_here()
  !$omp target map(from: x)
  x = 100 * ticket() + scaled(4)
  !$omp end target
  print '(a, 4(1x, i0))', 'procedures', first, x, ticket_here(), ticket()

  bag = bag_t(1, [1, 2, 3], [0])
  !$omp target data map(tofrom: bag)
  !$omp target
  bag%n = 3
  !$omp end target
  call add_level(bag)
  !$omp end target data
  print '(a, 3(1x, i0))', 'variables', bag%items

  shape = strip_t([3, 4])
  f => above_level
  print '(a, 2(1x, i0))', 'indirect', area_on_device(shape), apply_on_device(f, 5)
  print '(a, 1x, i0)', 'common', from_old_code()
end program
