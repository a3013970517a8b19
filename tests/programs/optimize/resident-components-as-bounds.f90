! A kernel's bound is the device's value of a resident component, and the host's if it has none.
module grids
  implicit none
  type :: grid_t
    integer :: cells, sizes(2)
    real :: length
    integer, allocatable :: u(:)
  end type
  type :: model_t
    type(grid_t) :: grid
    type(grid_t), allocatable :: fine
  end type
  type :: split_t
    integer, allocatable :: u(:)
    integer :: cells
    integer, allocatable :: v(:)
  end type
  type :: bare_t
    integer :: cells
  end type
  type :: view_t
    integer :: cells
    integer, pointer :: u(:)
  end type
  !$omp declare mapper(view_t :: v) map(v%u)
  type(bare_t) :: everywhere = bare_t(2)
  !$omp declare target(everywhere)
contains
  subroutine trips(title, g)
    character(*) :: title
    type(grid_t) :: g
    integer :: i, n
    n = 0
    !$omp target teams distribute parallel do reduction(+: n)
    do i = 1, g%cells
      n = n + 1
    end do
    print '(a,1x,i0)', title, n
  end subroutine
  subroutine whole_then_part()
    type(grid_t) :: g
    g = grid_t(4, 0, 0, [1])
    !$omp target enter data map(to: g)
    !$omp target enter data map(to: g%u)
    g%cells = 8
    call trips('whole', g)
    !$omp target update to(g%cells)
    call trips('updated', g)
    !$omp target exit data map(release: g%u)
    !$omp target exit data map(delete: g)
    g%cells = 5
    call trips('absent', g)
    !$omp target data map(to: g%u)
    g%cells = 6
    call trips('part', g)
    !$omp end target data
  end subroutine
  subroutine nested()
    type(model_t) :: m
    real :: width
    integer :: i, j, n
    m%grid = grid_t(1, [1, 3], 2.0)
    m%fine = grid_t(5, 0, 0)
    width = 0.5
    n = 0
    !$omp target data map(to: m, width)
    m%grid%sizes = 9; m%fine%cells = 9; m%grid%length = 9; width = 9; everywhere%cells = 9
    !$omp target teams distribute collapse(2) reduction(+: n) map(to: width)
    do j = m%grid%sizes(2), m%fine%cells
      do i = everywhere%cells, nint(m%grid%length/width)
        n = n + 1
      end do
    end do
    !$omp end target data
    print '(a,1x,i0)', 'nested', n
  end subroutine
  subroutine room_but_no_value()
    type(split_t) :: s
    type(bare_t) :: b
    type(view_t) :: views(2)
    integer, target :: u(1)
    integer :: i, n
    s = split_t([1], 3, [1])
    b%cells = 20
    views = view_t(100, u)
    n = 0
    !$omp target data map(to: s%u, s%v, views) map(alloc: b)
    !$omp target teams distribute parallel do reduction(+: n)
    do i = 1, s%cells + b%cells + views(2)%cells
      n = n + 1
    end do
    !$omp end target data
    print '(a,1x,i0)', 'unset', n
  end subroutine
end module

program resident_components
  use grids
  implicit none
  call whole_then_part()
  call nested()
  call room_but_no_value()
end program
