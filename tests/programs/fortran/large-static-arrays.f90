! Static arrays of many megabytes that hold zero or one value compile as quickly as small ones.
module large_static_arrays_data
  implicit none
  type :: point
    integer :: id = 7
    real :: weight = 0.5
    integer, allocatable :: links(:)
  end type
  type :: table
    integer :: count = 3
    real(8) :: zeros(200000) = 0
  end type
  type :: ramp
    character(2) :: unit = 'km'
    integer :: steps(100, 40) = 9
  end type
  real(8) :: untouched(100000000)
  integer :: threes(2000000) = 3
  character(4) :: labels(50) = 'none'
  type(point) :: points(5000)
  type(table) :: totals
  type(ramp) :: ramps(3)
end module

program large_static_arrays
  use large_static_arrays_data
  implicit none
  real :: shared(5000000)
  common /pool/ shared
  type(ramp), allocatable :: fresh

  allocate (fresh)
  shared(5000000) = 2
  print '(*(f0.1,1x))', untouched(100000000), totals%zeros(200000), shared(5000000), sum(points%weight)
  print '(*(i0,1x))', threes(2000000), totals%count, sum(points%id), sum(ramps(3)%steps), sum(fresh%steps)
  print '(a,1x,a,1x,a,1x,l1)', labels(50), ramps(2)%unit, fresh%unit, allocated(points(5000)%links)
end program
