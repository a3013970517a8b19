! Mistakes inside declare target procedures, which know the data by other names.
module physics
  implicit none
  real :: gravity = 9.8, drag = 0.5, table(4) = 1
  real, allocatable :: weights(:)
  !$omp declare target enter(drag, weights) link(table)
contains
  subroutine smooth(field, n)
    !$omp declare target
    integer, intent(in) :: n
    real :: field(n)
    field(n) = 0 ! expect error: out-of-bounds u
  end subroutine

  real function force(m)
    !$omp declare target
    real, intent(in) :: m
    force = m * gravity ! expect error: unmapped-access gravity
    force = force - drag ! expect warning: stale-read drag
    force = force * table(2) ! expect error: unmapped-access table
  end function

  real function weight(i)
    !$omp declare target
    integer, intent(in) :: i
    weight = 2 * weights(i) ! expect error: unmapped-access weights
  end function
end module

program main
  use physics
  implicit none
  real :: u(100000), f
  u = 1; drag = 0.25
  !$omp target map(tofrom: u(1:10))
  call smooth(u, 100000)
  !$omp end target
  !$omp target map(from: f)
  f = force(2.0)
  !$omp end target
  weights = [1.0, 2.0]
  !$omp target map(from: f)
  f = weight(1)
  !$omp end target
end program
