! The base procedure does what no GPU can, so the device must not be given a version of it.
module parsing
  implicit none
contains
  integer function twice(k)
    integer :: k
    character(8) :: text
    !$omp declare variant(twice_on_device) match(device={kind(nohost)})
    write (text, '(i8)') k
    read (text, *) twice
    twice = 2 * twice
  end function
  integer function twice_on_device(k)
    integer :: k
    twice_on_device = k + k + 100
  end function
end module

program variant_for_device
  use parsing
  implicit none
  integer :: i, a(3)
  !$omp target map(from: a)
  !$omp metadirective when(device={kind(gpu)}: teams loop) otherwise(parallel loop)
  do i = 1, 3
    a(i) = twice(i)
  end do
  !$omp end target
  print '(4i4)', a, twice(4)
end program
