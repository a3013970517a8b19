! An update of a block of a matrix moves that block alone, not the elements between its columns.
program update_noncontiguous_section
  implicit none
  integer :: fixed(4, 3)
  integer, allocatable :: grid(:, :)

  allocate(grid(0:3, 3))
  fixed = 1
  grid = 1
  !$omp target data map(to: fixed, grid)
  !$omp target
  fixed = 7
  grid(:, :) = 8
  !$omp end target
  !$omp target update from(fixed(2:3, 2:3), grid(1:1, 1:2))
  !$omp target update from(fixed(4, 1))
  !$omp end target data
  print '(12i2)', fixed, grid
end program
