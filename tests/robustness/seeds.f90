! Each subroutine gives one small module of Flang's IR for test_mutations.py to damage.
module shapes
  type inner
    integer :: n, fixed(2:4)
  end type
  type outer
    type(inner) :: in
    real, pointer :: p(:)
  end type
  !$omp declare mapper(whole: outer :: o) map(o, o%p)
  integer :: counter
  !$omp declare target(counter)
end module

subroutine members(x)
  use shapes
  type(outer) :: x
  !$omp target map(x%in%n, x%p(2:3))
  x%in%n = 1
  !$omp end target
end

subroutine mapper(x)
  use shapes
  type(outer) :: x(3)
  !$omp target enter data map(mapper(whole), to: x)
end

subroutine bounded_member(x)
  use shapes
  type(outer) :: x
  !$omp target update from(x%in%fixed(3:4), counter) nowait
end

subroutine device_address(a, b)
  real, optional :: a(:)
  real, allocatable :: b(:, :)
  !$omp target data map(a, b(:, 2)) use_device_addr(a)
  call elsewhere()
  !$omp end target data
end

subroutine kernel(a, n, s)
  real :: a(n)
  !$omp target teams distribute parallel do reduction(+: s) num_teams(n)
  do i = 1, n
    s = s + a(i)
  end do
end

subroutine captures(text, k)
  character(*) :: text
  !$omp target firstprivate(k) map(text) depend(in: k) device(k)
  text(1:1) = char(k)
  !$omp end target
end

subroutine nest(n, k)
  !$omp parallel do collapse(2) lastprivate(k) schedule(dynamic, n)
  do i = 1, n
    do j = n, 1, -2
      k = i + j
    end do
  end do
end

subroutine array_reduction(a)
  integer :: a(4)
  !$omp parallel reduction(max: a)
  a(1) = 2
  !$omp end parallel
end

subroutine tasks(a, k)
  real, allocatable :: a(:)
  !$omp taskloop firstprivate(a) grainsize(k)
  do i = 1, 9
    !$omp atomic
    k = k + i
  end do
end

subroutine sections(k, z)
  complex :: z
  !$omp parallel private(k)
  !$omp sections reduction(*: z)
  z = z * z
  !$omp section
  !$omp cancel sections
  !$omp end sections
  !$omp single
  k = 1
  !$omp end single copyprivate(k)
  !$omp end parallel
end

subroutine arrays(a, b)
  real :: a(:), b(:, :)
  a = b(2, :)
  a(1) = sum(b)
end

subroutine choices(x, k)
  class(*) :: x
  select type (x)
  type is (integer)
    select case (x)
    case (1:3)
      k = 0
    end select
  end select
end
