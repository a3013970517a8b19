! Tasks and target regions take part in reductions with any operator, and of sections.
program tasks
  implicit none
  type :: span
    integer :: low = huge(0), high = -huge(0)
  end type
  !$omp declare reduction(widen : span : &
  !$omp   omp_out = span(min(omp_out%low, omp_in%low), max(omp_out%high, omp_in%high)))
  type(span) :: s
  integer :: i, n, top, bits, total, a(5)
  real, allocatable :: least(:)

  top = 3
  bits = 255
  a = 1
  n = 3
  least = [5., -5.]
  !$omp parallel
  !$omp single
  !$omp taskgroup task_reduction(max: top) task_reduction(iand: bits) task_reduction(+: a(2:n)) &
  !$omp   task_reduction(widen: s) task_reduction(min: least)
  do i = 1, 6
    !$omp task in_reduction(max: top) in_reduction(iand: bits) in_reduction(+: a(2:n)) &
    !$omp   in_reduction(widen: s) in_reduction(min: least)
    top = max(top, i)
    bits = iand(bits, not(2**i))
    !$omp task in_reduction(+: a(2:n))
    a(2:3) = a(2:3) + i
    !$omp end task
    s = span(min(s%low, i), max(s%high, i))
    least = min(least, real(i))
    !$omp end task
  end do
  !$omp taskloop in_reduction(max: top)
  do i = 1, 9
    top = max(top, i)
  end do
  !$omp end taskgroup
  !$omp end single
  !$omp end parallel
  print '(9i4, 2f5.1)', top, bits, a, s, least

  total = 0
  !$omp parallel do reduction(task, +: total) reduction(task, max: top)
  do i = 1, 10
    total = total + 1
    !$omp task in_reduction(+: total) in_reduction(max: top)
    total = total + i
    top = max(top, 2 * i)
    !$omp end task
  end do
  !$omp parallel sections reduction(task, +: total)
  !$omp task in_reduction(+: total)
  total = total + 100
  !$omp end task
  !$omp end parallel sections
  print '(2i4)', total, top

  !$omp parallel masked reduction(task, +: total, a)
  do i = 1, 4
    !$omp target in_reduction(+: total, a) nowait
    total = total + i
    a(5) = a(5) + i
    !$omp end target
  end do
  !$omp end parallel masked
  print '(6i4)', total, a

  !$omp target parallel reduction(task, +: total)
  !$omp single
  !$omp task in_reduction(+: total)
  total = total + 1000
  !$omp end task
  !$omp end single
  !$omp end target parallel
  print '(i4)', total

  !$omp taskgroup task_reduction(+: total)
  call internal
  !$omp end taskgroup
  call strided(a(::2))
  print '(6i5)', total, a
contains
  subroutine strided(odd)
    integer :: odd(:), k
    !$omp taskloop reduction(+: odd(2:3))
    do k = 1, 4
      odd(2:3) = odd(2:3) + k
    end do
  end subroutine

  subroutine internal
    integer :: k
    !$omp taskloop in_reduction(+: total) default(private)
    do k = 1, 4
      total = total + k
    end do
  end subroutine
end program
