! Assignment in a kernel: broadcast, sections, overlap, reallocation, padding and derived types.
module array_assignment_ops
  implicit none
  type point
    integer :: tag
    real(8) :: x
  end type
contains
  subroutine copy(to, from)
    !$omp declare target
    integer, pointer, intent(in) :: to(:, :), from(:, :)
    to = from
  end subroutine
  subroutine fill(to, words, word)
    !$omp declare target
    integer, intent(inout) :: to(:, :)
    character(*), intent(inout) :: words(:)
    character(*), intent(in) :: word
    to = len(word)
    words = word
  end subroutine
  subroutine double(n, v)
    !$omp declare target
    integer, intent(in) :: n
    integer, intent(inout) :: v(n)
    v = 2*v
  end subroutine
  subroutine work(a, words, points, bounds)
    !$omp declare target
    integer, target, intent(inout) :: a(4, 3)
    character(4), intent(inout) :: words(3)
    type(point), intent(inout) :: points(4)
    integer, intent(out) :: bounds(6)
    integer, pointer :: p(:, :), q(:, :)
    integer, allocatable :: grown(:), odd(:)
    p => a(4:1:-1, 1:2)
    q => a(:, 2:3)
    call copy(p, q)
    call fill(a(2:4:2, 3:3), words(1:3:2), 'ab')
    call fill(a(1:0, :), words(2:2), 'too long')
    call double(3, a(1, :))
    points(1:3:2) = points(4)
    allocate(odd(-2:1))
    odd(:) = a(:, 1)
    grown = odd
    bounds(1:3) = [lbound(grown), ubound(grown), grown(-1)]
    grown = grown(0:)
    bounds(4:6) = [lbound(grown), ubound(grown), grown(2)]
  end subroutine
end module
program array_assignment
  use array_assignment_ops
  implicit none
  integer :: a(4, 3), bounds(6), i, side
  character(4) :: words(3)
  type(point) :: points(4)
  do side = 1, 2
    a = reshape([(i, i = 1, 12)], [4, 3])
    words = 'xxxx'
    points = [(point(i, 0.5d0*i), i = 1, 4)]
    !$omp target if(side == 1) map(tofrom: a, words, points) map(from: bounds)
    call work(a, words, points, bounds)
    !$omp end target
    print '(12i3)', a
    print '(3(a,"|"))', words
    print '(4(i2,f4.1))', points
    print '(6i3)', bounds
  end do
end program
