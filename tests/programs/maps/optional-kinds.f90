! present() in a kernel answers as on the host, for each kind of optional dummy and of clause.
module optionals
  implicit none
  type :: bag_t
    integer :: n = 1
    integer, allocatable :: items(:)
  end type
contains
  subroutine unlisted(a, p, s, q, text, c, bags)
    integer, allocatable, optional :: a(:, :), s
    integer, pointer, optional :: p(:), q
    character(:), allocatable, optional :: text
    class(bag_t), allocatable, optional :: c
    type(bag_t), allocatable, optional :: bags(:)
    integer :: r(7)
    r = -1
    !$omp target
    if (present(a)) r(1) = a(1, 2)
    if (present(p)) r(2) = p(2)
    if (present(s)) r(3) = s
    if (present(q)) r(4) = q
    if (present(text)) r(5) = len(text)
    if (present(c)) r(6) = c%items(1)
    if (present(bags)) r(7) = bags(1)%items(2)
    !$omp end target
    print '(a,*(1x,i0))', 'unlisted', r
  end subroutine
  subroutine listed(a, p)
    integer, allocatable, optional :: a(:, :)
    integer, pointer, optional :: p(:)
    integer :: r(2)
    r = -1
    !$omp target enter data map(to: a)
    !$omp target data map(tofrom: p)
    !$omp target update to(a, p)
    !$omp target map(alloc: a, p) nowait
    if (present(a)) r(1) = merge(1, 0, allocated(a))
    if (present(p)) r(2) = merge(1, 0, associated(p))
    !$omp end target
    !$omp taskwait
    !$omp end target data
    !$omp target exit data map(from: a)
    print '(a,*(1x,i0))', 'listed', r
  end subroutine
  integer function first(a)
    !$omp declare target
    integer, allocatable, optional :: a(:, :)
    first = -1
    if (present(a)) first = a(1, 1)
  end function
  subroutine passed_on(a, offload)
    integer, allocatable, optional :: a(:, :)
    logical :: offload
    call inner()
  contains
    subroutine inner()
      integer :: r
      !$omp target map(from: r) if(offload)
      r = first(a)
      !$omp end target
      print '(a,*(1x,i0))', 'passed on', r
    end subroutine
  end subroutine
  subroutine others(v, text, c, bag, words)
    integer, value, optional :: v
    character(*), optional :: text, words(:)
    class(bag_t), optional :: c
    type(bag_t), optional :: bag
    integer :: r(5)
    r = -1
    !$omp target
    if (present(v)) r(1) = v
    if (present(text)) r(2) = len(text)
    if (present(c)) r(3) = c%items(1)
    if (present(bag)) r(4) = bag%items(2)
    if (present(words)) r(5) = size(words)
    !$omp end target
    print '(a,*(1x,i0))', 'others', r
  end subroutine
end module

program optional_kinds
  use optionals
  implicit none
  integer, allocatable :: a(:, :), s, unallocated(:, :)
  integer, pointer :: p(:), q, nowhere(:) => null()
  character(:), allocatable :: text
  character(2) :: words(3) = 'ab'
  class(bag_t), allocatable :: c
  type(bag_t), allocatable :: bags(:)
  a = reshape([1, 2, 3, 4], [2, 2])
  s = 5
  allocate (p(2), q, source=6)
  text = 'seven'
  allocate (c, bags(1))
  c%items = [8]
  bags(1)%items = [0, 9]
  call unlisted(a, p, s, q, text, c, bags)
  call unlisted()
  call listed(a, p)
  call listed(unallocated, nowhere)
  call listed()
  call passed_on(a, .true.)
  call passed_on(offload=.true.)
  call passed_on(offload=.false.)
  call others(3, text, c, bags(1), words)
  call others()
end program
