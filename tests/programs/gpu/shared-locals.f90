! A team's threads share the variables of the code around them, wherever those are declared.
module shared_locals_ops
  implicit none
contains
  ! An automatic array, and a parallel region in a procedure.
  subroutine reverse(n, v)
    !$omp declare target
    integer, intent(in) :: n
    integer, intent(inout) :: v(n)
    integer :: copy(n), i
    copy = v
    !$omp parallel do
    do i = 1, n
      v(i) = copy(n + 1 - i)
    end do
  end subroutine
  ! Each activation has its own `own`.
  recursive function triangles(depth) result(total)
    !$omp declare target
    integer, intent(in) :: depth
    integer :: total, own, i
    own = 0
    !$omp parallel do reduction(+: own)
    do i = 1, depth
      own = own + i
    end do
    total = 0
    if (depth > 1) total = triangles(depth - 1)
    total = 100*total + own
  end function
  subroutine bump(x)
    !$omp declare target
    integer, intent(inout) :: x
    !$omp atomic
    x = x + 1
  end subroutine
end module
program shared_locals
  use shared_locals_ops
  implicit none
  integer :: a(5, 2), seen(40), total, ends(2), next, ticket, i, j
  a = reshape([(i, i = 1, 10)], [5, 2])
  !$omp target teams distribute map(tofrom: a)
  do j = 1, 2
    call reverse(5, a(:, j))
  end do
  print '(10i3)', a

  !$omp target map(from: total, ends)
  block
    integer, target :: large(9000)
    integer, pointer :: p(:)
    total = triangles(3)
    p => large(1:9000:8999)
    !$omp parallel do
    do i = 1, 2
      p(i) = 7*i
    end do
    ends = [large(1), large(9000)]
  end block
  !$omp end target
  print '(3i7)', total, ends

  ! `next` is firstprivate to the region, and so one variable for all teams and threads.
  next = 0
  seen = 0
  !$omp target teams distribute parallel do map(tofrom: seen) private(ticket)
  do i = 1, 40
    !$omp atomic capture
    next = next + 1
    ticket = next
    !$omp end atomic
    seen(ticket) = seen(ticket) + 1
  end do
  !$omp target teams distribute map(tofrom: seen)
  do j = 0, 3
    !$omp parallel do
    do i = 1, 10
      !$omp critical
      next = next + 1
      seen(next) = seen(next) + 1
      !$omp end critical
    end do
  end do
  print '(i0,1x,l1)', next, all(seen == 2)

  ! The threads share their team's copy of a reduction variable.
  seen = 1
  !$omp target teams reduction(+: seen)
  !$omp distribute parallel do
  do i = 1, 40
    seen(i) = seen(i) + i
  end do
  !$omp end target teams
  print '(i0)', sum(seen)

  ! An atomic update of a thread's own variable.
  !$omp target teams distribute parallel do map(from: seen) private(ticket)
  do i = 1, 40
    ticket = i
    call bump(ticket)
    seen(i) = ticket
  end do
  print '(i0)', sum(seen)
end program
