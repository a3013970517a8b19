! Under requires unified_shared_memory, device code works on the host's variables.
module shared
  implicit none
  !$omp requires unified_shared_memory
  integer :: gain = 1
  !$omp declare target(gain)
contains
  integer function scaled(x)
    !$omp declare target
    integer, intent(in) :: x
    scaled = gain * x
  end function
end module

program unified_shared_memory
  use shared
  implicit none
  integer, allocatable :: a(:)

  a = [1, 2]
  gain = 7
  !$omp target map(to: a)
  a(2) = scaled(a(2))
  !$omp end target
  print '(*(i0,:,1x))', a
end program
