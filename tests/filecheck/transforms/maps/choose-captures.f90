! RUN: xdsl-opt %s -p omp-repair-maps,omp-choose-captures | filecheck %s

module resident
  real, allocatable :: table(:)
  !$omp declare target(table)
contains
  ! CHECK-LABEL: @_QMresidentPdescriptors
  subroutine descriptors(x)
    real, allocatable :: x(:)
    ! CHECK: capture(ByCopy) members{{.*}}name = "x"
    ! CHECK: capture(ByRef) members{{.*}}name = "table"
    !$omp target enter data map(to: x, table)
  end subroutine

  ! CHECK-LABEL: @_QMresidentPoriginals
  subroutine originals(n, z, bias)
    integer :: n
    complex(8) :: z
    integer, optional :: bias
    ! CHECK: omp.map.info {{.*}}, i32) map_clauses(to) capture(ByCopy) -> !fir.ref<i32>{{$}}
    ! CHECK: omp.map.info {{.*}}, complex<f64>) map_clauses({{to, private|private, to}}) capture(ByRef)
    ! CHECK: omp.map.info {{.*}} capture(ByCopy) {{.*}}xomp.optional
    ! CHECK: omp.target {{.*}} private(@{{\w+}}z_firstprivate{{[^@]*$}}
    !$omp target firstprivate(n, z, bias)
    z = z + n + bias
    !$omp end target
  end subroutine

  ! The private copy needs only the original's shape, so its data stay behind.
  ! CHECK-LABEL: @_QMresidentPmolds
  subroutine molds(work)
    real :: work(100)
    ! CHECK: map_clauses(literal) {{.*}} {name = "work"}
    !$omp target parallel private(work)
    work = 0
    !$omp end target parallel
  end subroutine
end module
