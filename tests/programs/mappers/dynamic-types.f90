! Polymorphic data is mapped as its dynamic type, with that type's components and mappers.
module shapes
  implicit none
  type :: base_t
    integer :: id = 0
    integer, allocatable :: items(:)
  end type
  type, extends(base_t) :: wide_t
    integer :: width = 0
    integer, allocatable :: more(:)
  end type
  type :: holder_t
    class(base_t), allocatable :: one, many(:)
  end type
  type :: view_t
    integer :: kept, left
  end type
  !$omp declare mapper(view_t :: v) map(v%kept)
  type, extends(view_t) :: framed_t
    integer :: frame
  end type
contains
  subroutine bump(x, n)
    !$omp declare target
    class(base_t) :: x
    integer :: n
    x%id = x%id + n
    x%items(1) = x%items(1) + n
    select type (x)
    type is (wide_t)
      x%width = x%width + n
      x%more(1) = x%more(1) + n
    end select
  end subroutine
  subroutine show(title, x)
    character(*) :: title
    class(base_t) :: x
    select type (x)
    type is (wide_t)
      print '(a,*(1x,i0))', title, x%id, x%items, x%width, x%more
    class default
      print '(a,*(1x,i0))', title, x%id, x%items
    end select
  end subroutine
  subroutine array(a)
    class(base_t) :: a(:)
    !$omp target enter data map(to: a)
    call bump(a(2), 1000)
    !$omp target
    call bump(a(2), 10)
    !$omp end target
    !$omp target update from(a)
    call show('array', a(2))
    !$omp target exit data map(delete: a)
  end subroutine
  subroutine scalar(x)
    class(base_t) :: x
    !$omp target data map(tofrom: x)
    call bump(x, 1000)
    !$omp target
    call bump(x, 10)
    !$omp end target
    !$omp end target data
    call show('scalar', x)
  end subroutine
  subroutine components(h)
    type(holder_t) :: h
    !$omp target data map(tofrom: h)
    call bump(h%one, 1000)
    call bump(h%many(2), 1000)
    !$omp target
    call bump(h%one, 10)
    call bump(h%many(2), 20)
    !$omp end target
    !$omp end target data
    call show('one', h%one)
    call show('many', h%many(2))
  end subroutine
  subroutine under_mapper(views)
    class(view_t) :: views(:)
    !$omp target map(tofrom: views)
    views(2)%kept = views(2)%kept + 10
    views(2)%left = -1
    select type (views)
    type is (framed_t)
      views(2)%frame = views(2)%frame + 10
    end select
    !$omp end target
  end subroutine
end module

program dynamic_types
  use shapes
  implicit none
  type(base_t) :: narrow(2)
  type(wide_t) :: wide(2)
  type(holder_t) :: h
  type(framed_t) :: frames(2)
  narrow = base_t(1, [2])
  wide = wide_t(1, [2], 3, [4])
  allocate (h%one, source=wide(1))
  allocate (h%many, source=wide)
  call array(narrow)
  call array(wide)
  call scalar(narrow(1))
  call scalar(wide(1))
  call components(h)
  frames = framed_t(1, 2, 3)
  call under_mapper(frames)
  print '(a,*(1x,i0))', 'mapper', frames
end program
