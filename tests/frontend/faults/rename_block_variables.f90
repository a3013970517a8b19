subroutine s(x, y)
  !$omp parallel
  y = x
  block
    real :: x
    ! has: omp.task private\(@_QFsB1Ex_firstprivate
    !$omp task firstprivate(x)
    y = x
    !$omp end task
  end block
  !$omp end parallel
end
