subroutine s(k)
  integer :: k
  ! has: capture\(ByCopy\).*name = "k"
  !$omp target
  block
    integer :: x
    !$omp parallel
    x = k
    !$omp end parallel
  end block
end
