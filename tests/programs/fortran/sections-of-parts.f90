! Descriptors of components, substrings and complex parts of array sections, and pointer remapping.
program sections_of_parts
  implicit none
  type :: cell
    integer(1) :: tag
    real(8) :: grid(2, 0:2)
    character(5) :: name
    complex :: z
  end type
  type(cell), target :: cells(-1:3)
  integer, target :: flat(24), cube(2:4, 0:1, -2:1)
  integer, pointer :: matrix(:, :), line(:), none(:)
  character(:), allocatable, target :: words(:)
  character(:), pointer :: middles(:)
  integer :: i

  do i = -1, 3
    cells(i) = cell(int(i, 1), reshape(real([1, 2, 3, 4, 5, 6] * i, 8), [2, 3]), repeat(achar(98 + i), 4) // '!', cmplx(i, -i))
  end do
  call reals(cells(3:-1:-2)%grid(2, 1))
  call strings(cells%name(3:5))
  call strings(cells(0:2)%name)
  call singles(cells(::2)%z%im)
  call through(cells(0:))

  flat = [(i, i=1, 24)]
  cube = reshape(flat, shape(cube))
  matrix(0:2, -1:2) => flat(2::2)
  print '(*(i0,1x))', lbound(matrix), ubound(matrix), matrix(1, 1), matrix(2, :)
  line(5:) => cube(3, 1, :)
  print '(*(i0,1x))', lbound(line), line, line(7)
  line => line(8:5:-3)
  print '(*(i0,1x))', lbound(line), line
  none(7:) => flat(5:4)
  print '(*(i0,1x))', lbound(none), ubound(none), size(none)
  print '(*(l1,1x))', is_contiguous(matrix), is_contiguous(line), is_contiguous(cube(:, :, 0)), is_contiguous(cube(2:3, :, 0))
  call packed(cube(2:4:2, :, 1))
  print '(*(i0,1x))', cube(:, :, 1)

  words = ['alpha', 'bravo', 'delta', 'gamma']
  middles => words(4:1:-2)(2:4)
  call strings(middles)
  call strings(middles(:)(2:))
  call explicit(words, len(words), size(words))
contains
  subroutine reals(x)
    real(8) :: x(:)
    print '(*(f0.1,1x))', x
  end subroutine
  subroutine singles(x)
    real :: x(0:)
    print '(*(f0.1,1x))', x(0), x(1:)
  end subroutine
  subroutine strings(x)
    character(*) :: x(:)
    print '(i0,*(1x,a))', len(x), x, x(2)(2:2)
  end subroutine
  subroutine through(c)
    type(cell) :: c(10:)
    call reals(c(11:)%grid(1, 2))
    call strings(c(::3)%name(4:))
    call singles(c%z%re)
  end subroutine
  subroutine packed(x)
    integer, contiguous :: x(:, :)
    x = -x
  end subroutine
  subroutine explicit(x, length, count)
    integer :: length, count
    character(length) :: x(2, count / 2), automatic(count)
    automatic = x(2, 2)
    call strings(x(2, :))
    call strings(x(:, 2)(2:length - 1))
    call strings(automatic(2:))
  end subroutine
end program
