! Each spelling of a dependence between iterations. A lost one leaves a smaller sum.
module sweeps
  implicit none
contains
  subroutine prefix(v, n)
    integer :: n, v(n)
    integer(2) :: k
    !$omp do ordered(1) schedule(dynamic)
    do k = int(n - 2, 2), 1, -2
      !$omp ordered doacross(sink: omp_cur_iteration - 1)
      v(k) = v(k) + v(k + 2)
      !$omp ordered doacross(source: omp_cur_iteration)
    end do
  end subroutine
end module

program main
  use sweeps
  implicit none
  integer, parameter :: depth = 2, gap = 2
  integer :: paths(8, 8), cube(0:4, 0:4, 0:4), v(21), i, j, k, pass

  paths = 1
  !$omp parallel do ordered(depth) default(none) shared(paths) schedule(static, 1)
  do j = 2, 8
    do i = 2, 8
      !$omp ordered depend(sink: j - 1, i) depend(sink: j, i - 1)
      paths(i, j) = paths(i - 1, j) + paths(i, j - 1)
      do pass = 1, 1
        !$omp ordered depend(source)
      end do
    end do
  end do
  print '(i0)', paths(8, 8)

  cube = 1
  !$omp target parallel do collapse(2) ordered(3) map(cube)
  do 10 k = 1, 4
    do 10 j = 1, 4
      do 10 i = 1, 4
        !$omp ordered doacross(sink: k - 1, j, i) doacross(sink: k, j - 1, i)
        cube(i, j, k) = cube(i - 1, j, k) + cube(i, j - 1, k) + cube(i, j, k - 1)
        !$omp ordered doacross(source:)
10 continue
  print '(i0)', cube(4, 4, 4)

  v = 1
  !$omp parallel
  call prefix(v, 21)
  call prefix(v, 0)
  !$omp do ordered(1) schedule(static, 1)
  do i = 1, 21
    if (i > gap) then
      !$omp ordered depend(sink: i - gap)
      v(i) = v(i) + v(i - gap)
    end if
    !$omp ordered depend(source)
  end do
  !$omp end parallel
  print '(i0,1x,i0)', v(20), v(21)
end program
