! User-defined reductions: on operators and names, from modules, and of every kind of variable.
module points
  implicit none
  private
  public :: point, bag, operator(+), operator(.far.), longest
  integer, parameter :: wp = kind(1d0)
  type :: point
    integer :: x = 0, y = 0
  end type
  type :: bag
    integer :: counts(2) = 0
    integer, allocatable :: items(:)
  end type
  interface operator(+)
    module procedure add
  end interface
  interface operator(.far.)
    module procedure farther
  end interface
  !$omp declare reduction(+ : point : omp_out = omp_out + omp_in)
  !$omp declare reduction(.far. : type(point) : omp_out = omp_out .far. omp_in) &
  !$omp   initializer(omp_priv = omp_orig)
  !$omp declare reduction(gather : bag : pour(omp_out, omp_in)) initializer(empty(omp_priv))
  !$omp declare reduction(gather : integer, real(wp) : omp_out = omp_out + omp_in)
  !$omp declare reduction(longest : character(len=*) : omp_out = max(omp_out, omp_in))
contains
  elemental type(point) function add(a, b)
    type(point), intent(in) :: a, b
    add = point(a%x + b%x, a%y + b%y)
  end function
  elemental type(point) function farther(a, b)
    type(point), intent(in) :: a, b
    farther = merge(a, b, a%x > b%x)
  end function
  subroutine empty(b)
    type(bag) :: b
    allocate (b%items(0))
  end subroutine
  subroutine pour(b, other)
    type(bag) :: b, other
    b%counts = b%counts + other%counts
    b%items = [b%items, other%items]
  end subroutine
end module

program declared
  use points, only: spot => point, bag, operator(+), operator(.out.) => operator(.far.), &
                    last => longest
  implicit none
  type(spot) :: p, row(0:3), sums(4)
  type(spot), allocatable :: far(:), one
  type(bag) :: b, bags(2)
  character(3) :: word
  integer :: i, n, counts(3), floor
  real(8) :: mass
  !$omp declare reduction(min : spot : lower(omp_out, omp_in)) initializer(omp_priv = spot(99, 99))

  floor = 0
  p = spot(1, 2)
  row = spot(1, 1)
  far = [spot(3, 0), spot(30, 0)]
  one = spot(50, 0)
  !$omp parallel do reduction(+: p, row(1:2)) reduction(.out.: far) reduction(min: one)
  do i = 1, 10
    p = p + spot(i, 1)
    row(1:2) = row(1:2) + spot(1, i)
    far = far .out. spot(i, -i)
    call lower(one, spot(i, i))
  end do
  print '(16i4)', p, row, far, one

  b%items = [100]
  bags = b
  !$omp parallel do reduction(gather: b, bags)
  do i = 1, 10
    b%items = [b%items, i]
    b%counts = b%counts + [1, i]
    bags(2)%items = [bags(2)%items, -i]
  end do
  print '(6i5)', b%counts, size(b%items), sum(b%items), sum(bags(1)%items), sum(bags(2)%items)

  !$omp parallel
  !$omp single
  !$omp taskloop reduction(gather: b, bags)
  do i = 1, 10
    b%items = [b%items, i]
    bags(1)%items = [bags(1)%items, 2 * i]
  end do
  !$omp end single
  !$omp end parallel
  print '(2i5)', sum(b%items), sum(bags(1)%items)

  word = 'abc'
  call spell(word)
  !$omp parallel sections reduction(last: word) reduction(+: p)
  word = max(word, 'bcd')
  !$omp section
  p = p + spot(1000, 0)
  !$omp end parallel sections
  print '(a, 2i5)', word, p

  n = 1
  mass = 0.5
  counts = 1
  p = spot(0, 0)
  !$omp target teams distribute parallel do simd reduction(gather: n, mass, counts) reduction(+: p)
  do i = 1, 10
    n = n + i
    mass = mass + i
    counts(2) = counts(2) + i
    p = p + spot(i, 2)
  end do
  print '(i4, f6.1, 5i4)', n, mass, counts, p

  p = spot(0, 0)
  !$omp parallel do reduction(inscan, +: p)
  do i = 1, 4
    p = p + spot(i, 1)
    !$omp scan inclusive(p)
    sums(i) = p
  end do
  print '(8i3)', sums
  call shadow
contains
  subroutine lower(a, b)
    type(spot) :: a, b
    a = spot(max(min(a%x, b%x), floor), min(a%y, b%y))
  end subroutine

  subroutine spell(text)
    character(*) :: text
    integer :: k
    !$omp parallel do reduction(last: text)
    do k = 1, 10
      text = max(text, repeat(achar(96 + k), 2))
    end do
  end subroutine

  subroutine shadow
    integer, parameter :: modulus = 7
    type :: residue
      integer :: value = 1
    end type
    !$omp declare reduction(gather : integer : omp_out = max(omp_out, omp_in))
    !$omp declare reduction(times : residue : omp_out%value = mod(omp_out%value * omp_in%value, modulus))
    type(residue) :: r
    integer :: k, top
    top = 0
    !$omp parallel do reduction(gather: top) reduction(times: r)
    do k = 1, 6
      top = max(top, k)
      r%value = mod(r%value * k, modulus)
    end do
    print '(2i3)', top, r
  end subroutine
end program
