! RUN: xomp explain --plugin %S/narrow_maps.py -p narrow-maps %s | filecheck %s

! CHECK-LABEL: target map(a, b)
! CHECK:         a to 32 bytes
! CHECK-NEXT:    b tofrom 32 bytes
subroutine only_read(a, b)
  real :: a(8), b(8)
  !$omp target map(a, b)
  b(1) = a(1)
  !$omp end target
end

! `always` may be fetching what an earlier kernel wrote.
! CHECK-LABEL: target map(always, tofrom: a)
! CHECK:         a tofrom, always
subroutine fetched(a, b)
  real :: a(8), b(8)
  !$omp target map(always, tofrom: a)
  b(1) = a(1)
  !$omp end target
end

! `p` may point into `a`, and what is written there comes back with `a`.
! CHECK-LABEL: target map(a) map(alloc: p)
! CHECK:         a tofrom 32 bytes
subroutine aliased(a, p)
  real, target :: a(8)
  real, pointer :: p
  !$omp target map(a) map(alloc: p)
  p = a(1) + 1
  !$omp end target
end
