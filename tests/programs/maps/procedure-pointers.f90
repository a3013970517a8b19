! However the host hands a procedure to a kernel, the device's version of it runs.
module levels
  use omp_lib
  implicit none
  integer :: level = 1
  !$omp declare target(level)
  type :: model_t
    procedure(current), pointer, nopass :: ask => null()
  end type
  procedure(current), pointer :: shared_pointer => null()
contains
  integer function current(n)
    !$omp declare target
    integer, intent(in) :: n
    current = level + n
  end function
  integer function doubled(n)
    !$omp declare target
    integer, intent(in) :: n
    doubled = 2*level*n
  end function
  integer function apply(f)
    !$omp declare target
    procedure(current) :: f
    apply = f(10)
  end function
  subroutine through_dummy(f)
    procedure(current) :: f
    procedure(current), pointer :: p
    integer :: r(3)
    p => f
    !$omp target map(from: r)
    r = [p(1), apply(p), apply(current)]
    !$omp end target
    print '(a,*(1x,i0))', 'dummy', r
  end subroutine
end module

program procedure_pointers
  use levels
  implicit none
  procedure(current), pointer :: ask
  type(model_t) :: models(2)
  integer :: r(2), i
  level = 2
  !$omp target update to(level)
  level = 300
  ask => current
  shared_pointer => doubled
  !$omp target map(from: r)
  r = [ask(1), shared_pointer(5)]
  !$omp end target
  print '(a,*(1x,i0))', 'pointers', r, ask(1)
  call through_dummy(doubled)
  models(1)%ask => doubled
  models(2)%ask => current
  !$omp target data map(to: models)
  !$omp target teams distribute parallel do map(from: r)
  do i = 1, 2
    r(i) = models(i)%ask(3)
  end do
  print '(a,*(1x,i0))', 'components', r
  !$omp target
  models(2)%ask => doubled
  !$omp end target
  !$omp target map(from: r)
  r(2) = models(2)%ask(4)
  !$omp end target
  !$omp end target data
  print '(a,*(1x,i0))', 'set on the device', r(2)
end program
