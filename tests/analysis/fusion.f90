! Kernel fusion leaves one kernel in each `fused_` procedure, and two in each `apart_`.
module m
contains
  subroutine fused_chain(n, a, b, c)
    real :: a(n), b(n), c(n)
    !$omp target teams distribute parallel do
    do i = 1, n
      b(i) = 2 * a(i)
    end do
    !$omp target teams distribute parallel do
    do i = 1, n
      c(i) = b(i) + a(i)
    end do
    !$omp target teams distribute parallel do
    do i = 1, n
      a(i) = c(i) + n
    end do
  end subroutine

  subroutine fused_descriptors(n, a, b, c)
    real :: a(:), b(:), c(:)
    real, allocatable :: h(:)
    allocate(h(n))
    !$omp target teams distribute parallel do
    do i = 1, size(a)
      h(i) = 2 * a(i)
    end do
    !$omp target teams distribute parallel do
    do i = 1, size(a)
      c(i) = h(i) + a(i)
    end do
  end subroutine

  subroutine fused_clauses(n, a, b, c)
    real :: a(n), b(n), c(n)
    total = 1; top = 0; t = 0; u = 3
    !$omp target teams distribute parallel do private(t) map(to: a) map(from: b) reduction(max: top)
    do i = 1, n
      t = a(i) + u; b(i) = t; top = max(top, t)
    end do
    !$omp target teams distribute parallel do private(t) firstprivate(u) map(to: b) reduction(+: total)
    do i = 1, n
      t = b(i); total = total + t * u
    end do
    c(1:2) = [total, top]
  end subroutine

  subroutine apart_neighbour(n, a, b, c)
    real :: a(n), b(n), c(n)
    !$omp target teams distribute parallel do
    do i = 2, n
      b(i) = i
    end do
    !$omp target teams distribute parallel do
    do i = 2, n
      c(i) = b(i - 1)
    end do
  end subroutine

  subroutine apart_bounds(n, a, b, c)
    real :: a(n), b(n), c(n)
    !$omp target teams distribute parallel do
    do i = 1, n
      b(i) = i
    end do
    !$omp target teams distribute parallel do
    do i = 1, n - 1
      c(i) = i
    end do
  end subroutine

  subroutine apart_host_write(n, a, b, c)
    real :: a(n), b(n), c(n)
    !$omp target teams distribute parallel do
    do i = 1, n
      b(i) = a(i)
    end do
    a(1) = 9
    !$omp target teams distribute parallel do
    do i = 1, n
      c(i) = a(i)
    end do
  end subroutine

  subroutine apart_host_read(n, a, b, c)
    real :: a(n), b(n), c(n)
    !$omp target teams distribute parallel do
    do i = 1, n
      b(i) = a(i)
    end do
    t = b(1)
    !$omp target teams distribute parallel do
    do i = 1, n
      c(i) = t
    end do
  end subroutine

  subroutine apart_dropped_write(n, a, b, c)
    real :: a(n), b(n), c(n)
    !$omp target teams distribute parallel do map(to: b)
    do i = 1, n
      b(i) = i
    end do
    !$omp target teams distribute parallel do
    do i = 1, n
      c(i) = b(i)
    end do
  end subroutine

  subroutine apart_sections(n, a, b, c)
    real :: a(n), b(n), c(n)
    !$omp target teams distribute parallel do map(a(1:1))
    do i = 1, n
      b(i) = a(1)
    end do
    !$omp target teams distribute parallel do
    do i = 1, n
      c(i) = a(i)
    end do
  end subroutine

  subroutine apart_reduction(n, a, b, c)
    real :: a(n), b(n), c(n)
    t = 0
    !$omp target teams distribute parallel do reduction(+: t)
    do i = 1, n
      t = t + a(i)
    end do
    !$omp target teams distribute parallel do
    do i = 1, n
      c(i) = t
    end do
  end subroutine

  subroutine apart_reduction_mapped(n, a, b, c)
    real :: a(n), b(n), c(n)
    t = 0
    !$omp target teams distribute parallel do reduction(+: t)
    do i = 1, n
      t = t + a(i)
    end do
    !$omp target teams distribute parallel do map(t)
    do i = 1, n
      c(i) = t
    end do
  end subroutine

  subroutine apart_firstprivate(n, a, b, c)
    real :: a(n), b(n), c(n)
    !$omp target teams distribute parallel do
    do i = 1, n
      b(i) = i
    end do
    !$omp target
    !$omp teams distribute parallel do firstprivate(b)
    do i = 1, n
      c(i) = b(i)
    end do
    !$omp end target
  end subroutine

  subroutine apart_teams(n, a, b, c)
    real :: a(n), b(n), c(n)
    !$omp target teams distribute parallel do num_teams(2)
    do i = 1, n
      b(i) = i
    end do
    !$omp target teams distribute parallel do
    do i = 1, n
      c(i) = i
    end do
  end subroutine

  subroutine apart_pointers(n, a, b, c)
    real, target :: a(n), b(n), c(n)
    real, pointer :: p(:)
    p => b(2:)
    !$omp target teams distribute parallel do
    do i = 1, n - 1
      p(i) = i
    end do
    !$omp target teams distribute parallel do
    do i = 1, n - 1
      c(i) = b(i)
    end do
  end subroutine
end module

program p
  use m
  real :: a(8), b(8), c(8)
  call show
  call fused_chain(8, a, b, c); call show
  call fused_descriptors(8, a, b, c); call show
  call fused_clauses(8, a, b, c); call show
  call apart_neighbour(8, a, b, c); call show
  call apart_bounds(8, a, b, c); call show
  call apart_host_write(8, a, b, c); call show
  call apart_host_read(8, a, b, c); call show
  call apart_dropped_write(8, a, b, c); call show
  call apart_sections(8, a, b, c); call show
  call apart_reduction(8, a, b, c); call show
  call apart_reduction_mapped(8, a, b, c); call show
  call apart_firstprivate(8, a, b, c); call show
  call apart_teams(8, a, b, c); call show
  call apart_pointers(8, a, b, c); call show
contains
  subroutine show
    logical, save :: started = .false.
    if (started) print '(24f6.0)', a, b, c
    a = [(i, i = 1, 8)]; b = -1; c = -2; started = .true.
  end subroutine
end program
