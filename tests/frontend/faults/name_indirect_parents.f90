subroutine s()
  type :: inner_t
    real, allocatable :: values(:)
  end type
  type :: outer_t
    type(inner_t), allocatable :: inner
  end type
  type(outer_t), save :: x
  !$omp target update to(x%inner%values)
end
