! Unwritten device memory is copied about, masked out and overwritten, but never used.
program main
  implicit none
  type :: padded
    integer(1) :: flag
    real(8) :: value
    integer :: spare
  end type
  type(padded) :: rows(3), kept(3)
  integer :: half(8), copy(8), grid(2, 4), i, scratch
  logical :: written(8)
  character(12) :: text
  complex(8) :: z(2), total

  !$omp target map(from: rows, half, scratch, text, z, total)
  do i = 1, 3
    rows(i) = padded(int(i, 1), 1.5d0 * i, 0)
  end do
  half(1:4) = [1, 2, 3, 4]
  text = 'device'
  z = (1d0, 2d0)
  total = sum(z)
  !$omp end target
  kept = rows
  copy = half
  grid = reshape(half, [2, 4])
  written = [(i <= 4, i = 1, 8)]
  print '(3(i2,f4.1,i2))', kept
  print '(*(i0,:,1x))', sum(copy, mask=written), pack(half, written), grid(:, 1), size(half)
  print '(a,2f4.1)', trim(text), total

  ! `scratch` reaches the kernel by value, unwritten.
  !$omp target map(tofrom: half)
  scratch = 5
  half(5:) = scratch
  !$omp end target
  text = '7 8'
  read (text, *) copy(5), copy(6)
  call random_seed(size=copy(7))
  copy(7:) = 0
  print '(*(i0,:,1x))', half, copy
end program
