subroutine s(i)
  integer, parameter :: table(3) = [1, 2, 3]
  ! lacks: map.info.*array<3xi32>
  !$omp target map(i)
  i = table(i)
  !$omp end target
end
