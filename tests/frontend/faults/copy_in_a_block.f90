subroutine first(a, k)
  integer :: a(-7:)
  ! The copy must have the lower bound that the original has.
  ! lacks: fir.alloca !fir.array<\?xi32>
  !$omp single firstprivate(a)
  k = a(-7)
  !$omp end single
end
