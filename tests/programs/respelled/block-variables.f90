! The variables of a BLOCK inside a construct are that BLOCK's own, also in constructs nested in it.
program main
  implicit none
  integer :: x, got(6), total, i
  x = 1
  !$omp parallel num_threads(1)
  got(1) = x
  block
    integer :: x
    x = 2
    !$omp parallel num_threads(1)
    got(2) = same(x=x)
    !$omp end parallel
  end block
  block
    integer :: x
    x = 3
    !$omp task firstprivate(x)
    got(3) = x
    !$omp end task
  end block
  block
    integer :: own
    integer, save :: kept
    own = 4; kept = 0
    !$omp task
    own = -1; kept = 5
    !$omp end task
    !$omp taskwait
    got(4:5) = [own, kept]
  end block
  !$omp end parallel
  print '(*(i3))', got(:5)

  !$omp parallel num_threads(1) default(firstprivate) shared(total)
  block
    integer :: part
    part = x
    !$omp parallel do reduction(+: part)
    do i = 1, 4
      part = part + i
    end do
    total = part
    x = -1
  end block
  !$omp end parallel
  print '(*(i3))', total, x

  !$omp target teams num_teams(1) map(from: total)
  block
    integer :: part, j
    part = x
    !$omp parallel do reduction(+: part)
    do j = 1, 7
      part = part + j
    end do
    total = part
    x = -1
  end block
  print '(*(i3))', total, x
  call in_tasks()
contains
  integer function same(x)
    integer, intent(in) :: x
    same = x
  end function

  subroutine in_tasks()
    integer :: local, result
    local = 10
    !$omp task shared(result)
    local = local + 1
    block
      integer :: inner
      inner = local
      !$omp task shared(inner)
      inner = inner + 1
      !$omp end task
      !$omp taskwait
      result = inner
    end block
    !$omp end task
    !$omp taskwait
    ! No team shares `local`, so the inner task has a copy.
    !$omp task shared(local)
    !$omp task
    local = -1
    !$omp end task
    !$omp taskwait
    !$omp end task
    !$omp taskwait
    print '(*(i3))', local, result
  end subroutine
end program
