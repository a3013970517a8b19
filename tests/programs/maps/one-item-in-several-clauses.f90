! An item in several map clauses of one construct is counted once, and moves as any of them asks.
program one_item_in_several_clauses
  implicit none
  integer :: a(3), b(3)
  integer, allocatable :: c(:)

  a = 1
  b = 2
  c = [3, 3, 3]
  !$omp target map(alloc: a) map(from: b, c) map(to: a, b, c)
  b = b + a
  c(:) = c + a
  a = 0
  !$omp end target
  print '(*(i0,:,1x))', a, b, c
end program
