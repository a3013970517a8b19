! Optional scalars and assumed-shape arrays that a kernel only mentions may be absent.
module options
  implicit none
contains
  integer function total(bias, terms)
    integer, optional :: bias, terms(:, :)
    integer :: s
    !$omp target map(from: s)
    s = 1
    if (present(bias)) s = s + bias
    if (present(terms)) s = s + terms(2, 2)
    !$omp end target
    total = s
  end function
end module

program optional_implicit
  use options
  implicit none
  integer :: t(3, 3)
  t = 0
  t(3, 3) = 100
  print '(*(i0,:,1x))', total(), total(10), total(terms=t(::2, ::2)), total(10, t(2:, 2:))
end program
