! Of each record on the way to a list item, only the next step is mapped, whatever the map type.
program behind_two_pointers
  use iso_c_binding
  use omp_lib
  implicit none
  type :: leaf
    integer, allocatable :: other(:)
    integer :: n
  end type
  type :: branch
    type(leaf), pointer :: leaf
  end type
  type :: tree
    type(branch), pointer :: branch
  end type
  type(tree), pointer :: x

  allocate (x)
  allocate (x%branch)
  allocate (x%branch%leaf)
  allocate (x%branch%leaf%other(3))
  x%branch%leaf%n = 1
  !$omp target data map(alloc: x%branch%leaf%n)
  print '(i0)', omp_target_is_present(c_loc(x%branch%leaf%other), 0)
  !$omp target map(always, tofrom: x%branch%leaf%n)
  x%branch%leaf%n = x%branch%leaf%n + 1
  !$omp end target
  !$omp end target data
  print '(i0)', x%branch%leaf%n
end program
