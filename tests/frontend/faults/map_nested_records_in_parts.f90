subroutine s()
  type :: inner_t
    real, allocatable :: values(:)
  end type
  type :: outer_t
    integer :: steps
    type(inner_t) :: inner
  end type
  type(outer_t), save :: x
  !$omp target map(x%inner)
  x%inner%values(1) = 1
  !$omp end target
end
