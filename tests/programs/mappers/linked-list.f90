! A type with an allocatable component of its own type is mapped to any depth, as is an array of it.
program linked_list
  implicit none
  type :: node
    integer :: value
    type(node), allocatable :: next
  end type
  type(node) :: lists(2)
  integer :: total

  lists%value = [1, 2]
  allocate(lists(2)%next)
  allocate(lists(2)%next%next)
  lists(2)%next%value = 30
  lists(2)%next%next%value = 400
  !$omp target data map(to: lists)
  lists(2)%next%next%value = 0
  !$omp target map(from: total)
  total = lists(1)%value + lists(2)%value + lists(2)%next%value + lists(2)%next%next%value
  if (allocated(lists(1)%next)) total = -1
  !$omp end target
  !$omp end target data
  print '(i0)', total
end program
