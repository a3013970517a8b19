! A solver that keeps its data on the device, and updates only what each side needs.
module solver
  implicit none
  type :: field
    integer :: n
    real(8), allocatable :: now(:), next(:)
  end type
  real(8) :: rate = 0
  !$omp declare target(rate)
contains
  pure real(8) function relax(window)
    !$omp declare target
    real(8), intent(in) :: window(:)
    real(8) :: weights(3)
    weights = [rate, 1 - 2 * rate, rate]
    relax = dot_product(weights, window)
  end function

  subroutine advance(f)
    type(field), intent(inout) :: f
    integer :: i
    !$omp target teams distribute parallel do
    do i = 2, f%n - 1
      f%next(i) = relax(f%now(i - 1:i + 1))
    end do
    !$omp target
    f%now(2:f%n - 1) = f%next(2:f%n - 1)
    !$omp end target
  end subroutine
end module

program main
  use solver
  implicit none
  type(field) :: f
  integer :: step, round
  rate = 0.25d0
  !$omp target update to(rate)
  do round = 1, 2
    f%n = 100 * round
    allocate(f%now(f%n), f%next(f%n))
    f%now = 0
    !$omp target enter data map(to: f, f%now) map(alloc: f%next)
    do step = 1, 12
      f%now(1) = step
      !$omp target update to(f%now(1:1))
      call advance(f)
      !$omp target update from(f%now(2:2))
      if (step == 12) print '(f8.5)', f%now(2)
    end do
    !$omp target update from(f%now)
    !$omp target exit data map(release: f%now, f%next, f)
    print '(f8.4)', sum(f%now)
    deallocate(f%now, f%next)
  end do
end program
