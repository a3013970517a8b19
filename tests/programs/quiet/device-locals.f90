! A kernel's own variables start unwritten, and flang-rt writes many of them.
module shapes
  implicit none
  type :: box
    integer :: count = 0
    real :: sides(3)
    integer, allocatable :: tags(:)
  end type
contains
  integer function work(m)
    !$omp declare target
    integer, intent(in) :: m(:, :)
    integer :: turned(size(m, 2), size(m, 1)), square(2, 2), place(2), bounds(2)
    integer, allocatable :: list(:)
    character(6) :: label
    type(box) :: one, other
    turned = transpose(m)
    square = matmul(m, turned)
    place = maxloc(square)
    bounds = ubound(m)
    list = [place, bounds, shape(turned)]
    label = 'ab'
    one%tags = list
    one%sides(1) = 2
    other = one
    work = sum(other%tags) + len_trim(label) + index(label, 'b') + other%count + int(other%sides(1))
    where (square > 40) square = 0
    work = work + count(square == 0)
  end function
end module

program main
  use shapes
  implicit none
  integer :: m(2, 3), answer(4), i, last
  m = reshape([1, 2, 3, 4, 5, 6], [2, 3])
  !$omp target parallel do map(to: m) map(from: answer, last) lastprivate(last)
  do i = 1, 4
    last = work(m)
    answer(i) = last + i
  end do
  print '(*(i0,:,1x))', answer, last
end program
