! A polymorphic variable is mapped at the size of its dynamic type, which select type then finds.
module shapes
  implicit none
  type :: shape
    integer :: sides
  end type
  type, extends(shape) :: square
    integer :: edge
  end type
contains
  subroutine grow(s)
    class(shape), intent(inout) :: s
    !$omp target map(tofrom: s)
    select type (s)
    type is (square)
      s%edge = s%edge * s%sides
    class default
      s%sides = -1
    end select
    !$omp end target
  end subroutine
end module

program polymorphic_on_device
  use shapes
  implicit none
  type(square) :: q = square(4, 3)
  type(shape) :: p = shape(3)

  call grow(q)
  call grow(p)
  print '(*(i0,:,1x))', q, p
end program
