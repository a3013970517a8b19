module m
contains
  subroutine base
    !$omp declare variant(other) match(construct={parallel})
  end
  subroutine other
  end
  subroutine caller
    ! has: call @_QMmPother
    !$omp parallel
    call base
    !$omp end parallel
  end
end
