! Data that ends while it is mapped, and sections that are larger than their array.
program main
  implicit none
  real, pointer :: p(:), alias(:)
  real :: short(10)
  integer :: n
  call forget_local()
  call forget_allocatable()

  allocate(p(8))
  p = 1; alias => p
  !$omp target data map(from: alias) ! expect error: use-after-free alias
  deallocate(p) ! expect warning: freed-while-mapped p
  !$omp end target data

  short = 1; n = 12
  !$omp target map(to: short(1:n)) ! expect error: out-of-bounds short
  n = 0
  !$omp end target
contains
  subroutine forget_local()
    real :: scratch(8)
    scratch = 0
    !$omp target enter data map(to: scratch)
  end subroutine ! expect warning: freed-while-mapped scratch

  subroutine forget_allocatable() ! expect warning: freed-while-mapped work
    real, allocatable :: work(:)
    allocate(work(8))
    !$omp target enter data map(alloc: work)
  end subroutine
end program
