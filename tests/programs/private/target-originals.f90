! A private variable's original does not move, and a firstprivate copy starts from the host's value.
module originals
  implicit none
  type :: bag_t
    integer :: n = 7
    integer, allocatable :: items(:)
  end type
  type :: pair_t
    integer :: a, b
  end type
  integer :: scratch(-1:500)
contains
  subroutine inner_privates(n, explicit, assumed, text)
    integer, intent(in) :: n
    integer :: explicit(n), assumed(0:)
    character(*) :: text
    integer :: fixed(500), automatic(n), r(3), i
    integer, allocatable :: heap(:), never(:)
    integer, pointer :: p(:)
    type(pair_t) :: pair, pairs(300)
    allocate (heap(2:500), p(500))
    !$omp target teams distribute parallel do map(from: r) &
    !$omp private(fixed, automatic, explicit, assumed, heap, never, p, scratch, pair, pairs, text)
    do i = 1, 3
      fixed(1) = i; automatic(n) = i; explicit(n) = i; assumed(0) = i; heap(500) = i; scratch(-1) = i
      pair%a = i; pairs(2)%b = i; text(1:1) = 'x'
      nullify (p)
      r(i) = fixed(1) + automatic(n) + explicit(n) + assumed(0) + heap(500) + scratch(-1) + pair%a + pairs(2)%b
      r(i) = r(i) + 100*lbound(heap, 1) + 1000*size(assumed) + merge(1, 0, allocated(never) .or. text(1:1) /= 'x')
    end do
    print '(a,*(1x,i0))', 'inner', r
    deallocate (p)
  end subroutine
  subroutine still_used()
    integer :: before(2), last(2), first(2), r(2), i
    before = 5; last = 0; first = 3
    !$omp target map(from: r)
    before(1) = before(1) + 1
    !$omp parallel do private(before) lastprivate(last) firstprivate(first)
    do i = 1, 2
      before = i; last = i
      r(i) = before(1) + first(2)
    end do
    !$omp end target
    print '(a,*(1x,i0))', 'used', before, last, r
  end subroutine
  subroutine private_record(bag)
    type(bag_t) :: bag
    integer :: r(2), i
    !$omp target teams distribute private(bag) map(from: r)
    do i = 1, 2
      bag%items(1) = i
      r(i) = bag%items(1) + 10*size(bag%items) + 100*bag%n
    end do
    print '(a,*(1x,i0))', 'record', r, bag%items(1)
  end subroutine
  subroutine copied(bag, bags, heap)
    type(bag_t) :: bag, bags(:)
    type(bag_t), allocatable :: heap
    integer :: r(4), trip
    do trip = 1, 2
      !$omp target firstprivate(bag, bags, heap) map(from: r)
      r = [bag%n, bag%items(2), bags(2)%items(1), heap%items(1)]
      bag%items = [0]
      !$omp end target
    end do
    print '(a,*(1x,i0))', 'copied', r, size(bag%items)
  end subroutine
  subroutine copied_later(bag)
    type(bag_t) :: bag
    integer :: r
    !$omp parallel num_threads(2)
    !$omp single
    !$omp target firstprivate(bag) map(from: r) nowait
    r = bag%items(1)
    !$omp end target
    bag%items(1) = -1
    !$omp end single
    !$omp end parallel
    print '(a,*(1x,i0))', 'later', r
  end subroutine
end module

program private_originals
  use originals
  implicit none
  integer :: a(500), b(500), i
  character(500) :: text
  type(bag_t) :: bag, bags(3)
  type(bag_t), allocatable :: heap
  call inner_privates(500, a, b(1:500:2), text)
  call still_used()
  bag = bag_t(1, [1, 1, 1])
  call private_record(bag)
  bags = bag
  heap = bag
  !$omp target enter data map(to: bag, bags, heap)
  bag%n = 2
  bag%items(:) = 3
  bags(3)%items(:) = 4
  heap%items(:) = 5
  call copied(bag, bags(1:3:2), heap)
  call copied_later(bag)
  !$omp target exit data map(delete: bag, bags, heap)
end program
