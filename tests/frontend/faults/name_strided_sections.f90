subroutine s(a)
  real :: a(6)
  ! has: map.info.*name = "a"
  !$omp target update to(a(1:6:2))
end
