! has: omp.ordered depend_type\(dependsink\)
! has: omp.ordered depend_type\(dependsource\)
subroutine s(v, n)
  real :: v(n)
  !$omp do ordered(1)
  do i = 2, n
    !$omp ordered doacross(sink: i - 1)
    v(i) = v(i - 1)
    !$omp ordered doacross(source:)
  end do
end subroutine
