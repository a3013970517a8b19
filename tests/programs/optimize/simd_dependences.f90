! simd keeps a lexically forward dependence, and each lane has its own reduction variable.
module m
  implicit none
contains
  subroutine strided(a, b, n)
    integer :: n, i, a(0:2*n+1), b(n)
    !$omp simd
    do i = 1, n
      a(2*i) = i
      b(i) = a(2*i-2)
      a(2*i+1) = -i
    end do
  end subroutine

  subroutine columns(a, b, n)
    integer :: n, i, a(2, 0:n), b(n)
    !$omp parallel do simd num_threads(1)
    do i = 1, n
      a(1, i) = i
      b(i) = a(1, i-1)
      a(2, i) = -i
    end do
  end subroutine

  ! The second statement of the next iteration overwrites what the first wrote.
  subroutine overwritten(a, n)
    integer :: n, i, a(0:2*n+1)
    !$omp simd
    do i = 1, n
      a(2*i) = 1
      a(2*i-2) = 2
      a(2*i+1) = 0
    end do
  end subroutine

  subroutine tally(h, idx, n)
    integer, pointer :: h(:)
    integer :: n, idx(n), i
    !$omp simd reduction(+: h)
    do i = 1, n
      h(idx(i)) = h(idx(i)) + idx(i)**3 / 7 + 1
    end do
    !$omp parallel do simd reduction(+: h)
    do i = 1, n
      h(idx(i)) = h(idx(i)) + idx(i)**3 / 7 + 1
    end do
  end subroutine
end module

program p
  use m
  integer, allocatable :: a(:), b(:)
  integer, pointer :: h(:)
  integer :: n
  n = 1000 + command_argument_count()
  allocate(a(0:2*n+1), b(n), h(2), source=0)
  call strided(a, b, n)
  print '(i0)', sum(b)
  a = 0
  call columns(a, b, n)
  print '(i0)', sum(b)
  a = 0
  call overwritten(a, n)
  print '(i0)', sum(a)
  b = 1
  call tally(h, b, n)
  print '(2i5)', h
end program
