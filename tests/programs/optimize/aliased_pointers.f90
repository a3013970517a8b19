! Whatever Fortran lets share storage must still be seen to, inside parallel loops.
module store
  implicit none
  integer, parameter :: n = 40
  type :: node
    integer :: count
    integer, pointer :: view(:)
    integer, allocatable :: own(:)
  end type
  integer, target :: table(n), bound
contains
  subroutine shift_targets(a, b)
    integer, target :: a(:), b(:)
    integer :: i
    !$omp parallel do num_threads(1)
    do i = 2, size(a)
      a(i) = b(i - 1) + 1
    end do
  end subroutine

  subroutine through_dummy(step)
    integer, target :: step
    integer :: i
    !$omp parallel do num_threads(1)
    do i = 1, n
      table(i) = table(i) + step
    end do
  end subroutine

  subroutine bump_by_pointer(x)
    integer, target :: x
    integer, pointer :: p
    p => x
    p = p + 1
  end subroutine

  subroutine bump_bound()
    bound = bound + 1
  end subroutine
end module

program aliased_pointers
  use store
  implicit none
  integer, pointer :: p(:), q(:), s
  type(node), target :: t
  integer :: i, plain, total, wide(n), first, hosted
  integer :: head, body(n), overlay(n + 1)
  equivalence (wide(1), first)
  common /block/ head, body
  equivalence (head, overlay(1))

  table = 0; p => table(2:); q => table(:n - 1)
  !$omp parallel do num_threads(1)
  do i = 1, n - 1
    p(i) = q(i) + 2
  end do
  print '(a,i0)', 'pointers ', table(n)

  table = 0
  call shift_targets(table, table)
  print '(a,i0)', 'target dummies ', table(n)

  table = 1
  call through_dummy(table(3))
  print '(a,i0)', 'element as dummy ', sum(table)

  bound = 1; s => bound; total = 0
  !$omp parallel do num_threads(1) reduction(+: total)
  do i = 1, n
    s = s + 1
    total = total + bound
  end do
  print '(a,i0)', 'scalar pointer ', total

  allocate(t%own(n), source=0); t%view => t%own; s => t%count; t%count = 0
  !$omp parallel do num_threads(1)
  do i = 2, n
    s = i
    t%own(i) = t%view(i - 1) + t%count
  end do
  print '(a,i0)', 'components ', t%own(n)

  wide = 1; body = 1; head = 1
  !$omp parallel do num_threads(1)
  do i = 1, n
    wide(i) = wide(i) + first
    overlay(i + 1) = body(max(i - 1, 1)) + head
    overlay(1) = i
  end do
  print '(a,i0,1x,i0)', 'equivalence ', sum(wide), body(n)

  plain = 0; hosted = 0; bound = 0; total = 0
  do i = 1, n
    call bump_by_pointer(plain)
    total = total + plain
  end do
  do i = 1, n
    call bump_bound()
    call bump_hosted()
    total = total + bound + hosted
  end do
  print '(a,i0)', 'callees ', total

  wide = 0
  associate (later => wide(2:), earlier => wide(:n - 1))
    !$omp parallel do num_threads(1)
    do i = 1, n - 1
      later(i) = earlier(i) + 3
    end do
  end associate
  print '(a,i0)', 'associate ', wide(n)

  table = [(i, i = 1, n)]; p => table(1:1); total = 0
  do i = 1, n
    total = total + p(1)
    p => table(i:i)
  end do
  print '(a,i0)', 'reassociated ', total
contains
  subroutine bump_hosted()
    hosted = hosted + 2
  end subroutine
end program
