! A reduction of a section or an element touches that part alone, on every kind of array.
module parts
  implicit none
contains
  subroutine orphaned(z, n)
    integer :: z(2, 0:*), n, i
    !$omp do reduction(+: z(:, 1:n))
    do i = 1, 10
      z(:, 1:n) = z(:, 1:n) + i
    end do
  end subroutine

  subroutine strided(b, low)
    real, optional :: b(:, :)
    integer :: low, i
    !$omp parallel do default(none) reduction(max: b(:, low)) shared(low)
    do i = 1, 10
      b(1, low) = max(b(1, low), real(i))
    end do
  end subroutine
end module

program sections_and_elements
  use parts
  implicit none
  integer :: a(0:7), z(2, 4), i, n
  integer, allocatable :: c(:, :)
  integer, pointer :: p(:)
  real :: b(4, 3)
  logical :: all_odd(3)

  a = 5
  n = 4
  !$omp parallel do default(private) reduction(-: a(2:n))
  do i = 1, 10
    a(2:4) = a(2:4) - i
  end do
  !$omp parallel do simd reduction(*: a(0), a(7))
  do i = 1, 4
    a(0) = a(0) * i
    a(7) = a(7) * 2
  end do
  print '(8i5)', a

  z = 1
  !$omp parallel
  call orphaned(z, 2)
  !$omp end parallel
  print '(8i5)', z

  b = 2
  call strided(b(::2, :), 2)
  print '(12f5.1)', b

  all_odd = .true.
  !$omp parallel sections reduction(.and.: all_odd(n - 2:)) reduction(+: n)
  all_odd(2) = all_odd(2) .and. .false.
  !$omp section
  all_odd(3) = all_odd(3) .and. .true.
  n = n + 1
  !$omp end parallel sections
  print '(3l2, i3)', all_odd, n

  allocate (c(-1:1, 3), p(2:5))
  c = 1
  p = 7
  !$omp target teams distribute parallel do reduction(+: c(0:, n - 3)) reduction(min: p(3))
  do i = 1, 10
    c(0:1, 2) = c(0:1, 2) + lbound(c, 1) * i
    p(3) = min(p(3), -i)
  end do
  print '(13i4)', c, p

  a = 5
  !$omp target teams loop map(tofrom: a) reduction(+: a(2:n))
  do i = 1, 10
    a(2:5) = a(2:5) + i
  end do
  !$omp target map(tofrom: a(1:2))
  !$omp teams num_teams(3) reduction(ior: a(1:n - 3))
  a(1) = ior(a(1), 8)
  !$omp end teams
  !$omp end target
  print '(8i5)', a

  !$omp parallel do reduction(inscan, +: p(3:4))
  do i = 1, 4
    a(i) = p(4)
    !$omp scan exclusive(p)
    p(4) = p(4) + i
  end do
  print '(5i5)', a(1:4), p(4)
  deallocate (c, p)
end program
