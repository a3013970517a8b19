! Private copies of a finalizable type are finalized, as scalars, arrays or components, in any construct.
module finalized_derived_types_types
  implicit none
  integer :: released = 0
  type handle
    integer :: weight
  contains
    final :: release
  end type
  type holder
    type(handle), allocatable :: held
  end type
contains
  impure elemental subroutine release(h)
    type(handle), intent(inout) :: h
    !$omp atomic
    released = released + h%weight
  end subroutine
end module

program finalized_derived_types
  use finalized_derived_types_types
  implicit none
  type(handle) :: one, pair(2)
  type(holder) :: box
  integer :: i
  !$omp parallel num_threads(3) private(one, pair)
  one%weight = 1
  pair%weight = 10
  !$omp end parallel
  print '(a,1x,i0)', 'parallel', released
  released = 0
  !$omp parallel num_threads(3)
  !$omp do private(box)
  do i = 1, 3
    allocate(box%held)
    box%held%weight = i
  end do
  !$omp single
  print '(a,1x,i0)', 'do', released
  !$omp task private(one)
  one%weight = 100
  !$omp end task
  !$omp end single
  !$omp end parallel
  print '(a,1x,i0)', 'task', released
end program
