real function twice(x)
  !$omp declare simd(twice)
  twice = 2 * x
end
