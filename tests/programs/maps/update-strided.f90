! target update of a strided or reversed array moves its elements and no others, in both directions.
module strided
  implicit none
  type :: bag_t
    integer :: id
    integer, allocatable :: items(:)
  end type
  type :: pair_t
    integer :: kept, left
  end type
  type :: half_t
    integer :: kept, left
  end type
  type :: holder_t
    integer :: a(6)
    integer, allocatable :: b(:)
    integer, pointer :: p(:)
  end type
  !$omp declare mapper(half_t :: p) map(p%kept)
contains
  subroutine show(title, a)
    character(*), intent(in) :: title
    integer, intent(in) :: a(6)
    integer :: seen(6)
    !$omp target map(from: seen) map(alloc: a)
    seen = a
    !$omp end target
    print '(a,*(1x,i0))', title, seen
  end subroutine
  subroutine send(x)
    integer, intent(in) :: x(:)
    !$omp target update to(x)
  end subroutine
  subroutine send_part(x)
    integer, intent(in) :: x(:)
    !$omp target update to(x(2:3))
  end subroutine
  subroutine vectors(n)
    integer, intent(in) :: n
    integer, target :: a(6)
    integer, pointer :: p(:)
    a = 0
    !$omp target data map(to: a)
    a = 1
    associate (x => a(1:6:2))
      !$omp target update to(x)
    end associate
    call show('constant', a)
    a = 2
    associate (x => a(n:1:-4))
      !$omp target update to(x)
    end associate
    call show('reversed', a)
    a = 3
    p => a(1:n:3)
    !$omp target update to(p)
    call show('pointer', a)
    a = 4
    call send(a(5:1:-2))
    call show('dummy', a)
    a = 5
    call send_part(a(2:6:2))
    call show('part', a)
    a = 6
    associate (x => a(4:3:2))
      !$omp target update to(x)
    end associate
    associate (x => a(2:n:2))
      !$omp target update from(x)
    end associate
    print '(a,*(1x,i0))', 'from', a
    !$omp end target data
  end subroutine
  subroutine matrices(n)
    integer, intent(in) :: n
    integer, allocatable :: a(:, :)
    integer :: b(0:2, -1:1)
    allocate (a(0:n - 1, 2), source=0)
    b = 0
    !$omp target data map(to: a, b)
    a = 1
    b = 1
    associate (x => a(0:n - 1:2, :), y => b(0:2:2, 1:-1:-2), z => b(1, 0:1))
      !$omp target update from(x, y, z)
    end associate
    !$omp end target data
    print '(a,*(1x,i0))', 'matrix', a, b
  end subroutine
  subroutine components(n)
    integer, intent(in) :: n
    type(holder_t) :: h
    type(pair_t) :: pairs(3)
    type(half_t) :: halves(3)
    character(2) :: words(3)
    character(n) :: longer(3)
    h%a = 0
    h%b = [0, 0, 0]
    pairs = pair_t(0, 0)
    halves = half_t(0, 0)
    words = 'aa'
    longer = 'aaa'
    !$omp target data map(to: h, pairs, halves, words, longer)
    h%a = 1
    h%b(:) = 1
    pairs = pair_t(1, 1)
    words = 'bb'
    longer = 'bbb'
    associate (x => h%a(1:6:5), y => h%b(1:3:2), z => pairs(1:3:2)%left, w => words(1:3:2), v => longer(3:1:-2))
      !$omp target update from(x, y, z, w, v)
    end associate
    print '(a,*(1x,i0))', 'components', h%a, h%b, pairs
    print '(*(a,:,1x))', words, longer
    halves = half_t(2, 2)
    associate (x => halves(3:1:-2))
      !$omp target update from(x)
    end associate
    print '(a,*(1x,i0))', 'mapper', halves
    !$omp end target data
  end subroutine
  subroutine deep(n)
    integer, intent(in) :: n
    type(bag_t), save :: bags(3)
    integer :: i
    do i = 1, 3
      bags(i) = bag_t(0, [0, 0])
    end do
    !$omp target data map(to: bags)
    do i = 1, 3
      bags(i)%id = i
      bags(i)%items(:) = 10*i
    end do
    associate (x => bags(1:n:2))
      !$omp target update to(x)
    end associate
    !$omp target
    do i = 1, 3
      bags(i)%items(2) = bags(i)%items(1) + bags(i)%id + 100
    end do
    !$omp end target
    associate (x => bags(n:1:-2))
      !$omp target update from(x)
    end associate
    !$omp end target data
    print '(a,*(1x,i0))', 'deep', (bags(i)%id, bags(i)%items, i = 1, 3)
  end subroutine
end module

program update_strided
  use strided
  implicit none
  call vectors(6)
  call matrices(3)
  call components(3)
  call deep(3)
end program
