program main
  integer :: k
  !$omp target map(k)
  k = next(1)
  !$omp end target
contains
  integer function next(i)
    next = i + 1
  end function
  subroutine show()
    print *, k
  end subroutine
end
