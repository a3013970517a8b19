program spare
  type vec
    real, allocatable :: x(:), scratch(:)
  end type
  !$omp declare mapper(vec :: v) map(v%x, v%scratch)
  type(vec) :: a
  allocate(a%x(1000), a%scratch(1000), source=1.0)
  !$omp target map(tofrom: a)
  a%scratch(1) = 2
  a%x(1) = a%scratch(1)
  !$omp end target
  print '(2f7.1)', sum(a%x), sum(a%scratch)
end
