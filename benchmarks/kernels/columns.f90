! Smoothing of each column, with a private automatic array and array syntax on components.
module solver
  implicit none
  type :: slab
    integer :: levels, columns
    real(8), allocatable :: q(:, :), source(:, :), diagonal(:)
  end type
contains
  subroutine relax(s, dt)
    type(slab), intent(inout) :: s
    real(8), intent(in) :: dt
    real(8) :: work(s%levels), norm
    integer :: c, k, n
    n = s%levels
    !$omp parallel do private(work, norm, k) schedule(guided)
    do c = 1, s%columns
      work = s%q(:, c) + dt * s%source(:, c)
      work = work * s%diagonal
      norm = dot_product(work, s%diagonal)
      s%q(2:n - 1, c) = 0.25d0 * (work(1:n - 2) + work(3:n)) + 0.5d0 * s%q(2:n - 1, c)
      s%q(1, c) = norm / n
    end do
  end subroutine
end module

program columns
  use solver
  implicit none
  type(slab) :: s
  integer :: k, r
  integer(8) :: t0, t1, rate
  s%levels = 48; s%columns = 800
  allocate(s%q(48, 800), s%source(48, 800))
  s%q = 1; s%source = 2; s%diagonal = [(1 - 0.01d0 * k, k = 1, 48)]
  call system_clock(t0, rate)
  do r = 1, 2500
    call relax(s, 0.01d0)
  end do
  call system_clock(t1)
  print '(a,es16.8)', 'checksum', sum(s%q)
  print '(a,f10.5)', 'seconds', real(t1 - t0, 8) / rate
end program
