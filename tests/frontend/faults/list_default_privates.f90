subroutine s()
  !$omp parallel default(private)
  block
    real :: x
    !$omp parallel
    x = 1
    !$omp end parallel
  end block
end
