subroutine s(f, x)
  real, external :: f
  !$omp target map(x)
  x = f(x)
  !$omp end target
end
