! The extents of an unallocated component hold whatever was there, and an update ignores them.
program update_unallocated
  call litter_the_stack
  call update
end program

subroutine litter_the_stack
  integer(8), volatile :: litter(500)
  do i = 1, 500
    litter(i) = 1000000 + i
  end do
end subroutine

subroutine update
  type :: box
    integer, allocatable :: data(:, :, :)
  end type
  type(box) :: x(2)

  !$omp target data map(x(1)%data)
  !$omp target update to(x(1)%data)
  !$omp end target data
  print '(l1)', allocated(x(1)%data)
end subroutine
