! Recursive tasks give the same answers when most of them are run on the spot.
module divide
  implicit none
  integer :: leaves = 0
contains
  recursive subroutine sort(a)
    integer, intent(inout) :: a(:)
    integer :: merged(size(a)), half, i, j, k
    half = size(a) / 2
    if (half == 0) return
    !$omp task shared(a)
    call sort(a(:half))
    !$omp end task
    !$omp task shared(a)
    call sort(a(half + 1:))
    !$omp end task
    !$omp taskwait
    i = 1; j = half + 1
    do k = 1, size(a)
      if (j > size(a)) then
        merged(k) = a(i); i = i + 1
      else if (i <= half .and. a(min(i, half)) <= a(j)) then
        merged(k) = a(i); i = i + 1
      else
        merged(k) = a(j); j = j + 1
      end if
    end do
    a = merged
  end subroutine

  ! Each task changes its own copy of the board, and nobody waits for it here.
  recursive subroutine queens(board, row)
    integer, intent(in) :: board(6), row
    integer :: mine(6), column, r
    if (row > 6) then
      !$omp atomic
      leaves = leaves + 1
      return
    end if
    mine = board
    do column = 1, 6
      !$omp task firstprivate(mine, column, row) private(r)
      mine(row) = column
      do r = 1, row - 1
        if (any(abs(mine(r) - column) == [0, row - r])) exit
      end do
      if (r == row) call queens(mine, row + 1)
      !$omp end task
    end do
  end subroutine
end module

program recursive_tasks
  use divide
  implicit none
  integer :: a(200), i
  a = [(mod(i * 77, 200), i = 1, 200)]
  !$omp parallel num_threads(3)
  !$omp single
  call sort(a)
  call queens([0, 0, 0, 0, 0, 0], 1)
  !$omp end single
  !$omp end parallel
  print '(l1,1x,i0)', all(a == [(i, i = 0, 199)]), leaves
end program
