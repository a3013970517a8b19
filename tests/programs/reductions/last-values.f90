! lastprivate(conditional:) on each construct, and lastprivate on distribute.
module finder
  implicit none
contains
  subroutine orphaned(found, step)
    integer :: found, step, i
    !$omp do lastprivate(conditional: found) schedule(dynamic)
    do i = 40, 1, step
      if (mod(i, 7) /= 0) cycle
      found = i
    end do
    !$omp end do nowait
  end subroutine
end module

program last_values
  use finder
  implicit none
  integer :: i, j, k, never, row(3)
  integer, allocatable :: grown(:)
  real :: x
  character(2) :: tag

  never = -1
  !$omp parallel do collapse(2) default(none) lastprivate(conditional: k, never, tag)
  do 10 i = 1, 9
    do 10 j = 9, 1, -1
      if (i > 20) never = 1
      if (i == 3) tag = achar(48 + i) // achar(48 + j)
10 if (i * j == 12) k = 10 * i + j
  print '(2i4, 1x, a)', k, never, tag

  !$omp parallel
  call orphaned(k, -1)
  !$omp do lastprivate(conditional: never)
  do i = 1, 10
    if (i < 4) never = -i
  end do
  !$omp end parallel
  !$omp simd lastprivate(conditional: x)
  do i = 1, 100
    if (mod(i, 30) == 0) x = i
  end do
  !$omp parallel sections lastprivate(conditional: j)
  j = 1
  !$omp section
  if (never < 0) j = 2
  !$omp section
  if (never > 0) j = 3
  !$omp end parallel sections
  print '(i4, f6.1, 2i4)', k, x, j, never

  !$omp parallel masked taskloop lastprivate(conditional: k) grainsize(2)
  do i = 1, 50
    if (mod(i, 11) == 0) k = i
  end do
  !$omp target data map(j)
  !$omp target teams distribute parallel do lastprivate(conditional: j)
  do i = 1, 100
    if (mod(i, 13) == 0) j = i
  end do
  !$omp end target data
  !$omp teams num_teams(3)
  !$omp distribute lastprivate(conditional: x)
  do i = 1, 100
    if (i < 50) x = i
  end do
  !$omp end teams
  print '(2i4, f6.1)', k, j, x

  allocate (grown(2))
  !$omp target teams distribute num_teams(3) lastprivate(i, k, row)
  do i = 1, 10
    k = i * i
    row = i
    if (k > 50) cycle
    row = 0
  end do
  print '(5i4)', i, k, row
  !$omp teams distribute parallel do num_teams(2) lastprivate(grown)
  do i = 1, 20
    grown(:) = [i, -i]
  end do
  !$omp target teams distribute parallel do simd lastprivate(x)
  do i = 1, 30
    x = i
  end do
  !$omp teams num_teams(2)
  !$omp distribute simd lastprivate(k, j) collapse(2)
  do i = 1, 40
    do j = 1, 2
      k = i
    end do
  end do
  !$omp end teams
  print '(2i4, f6.1, 2i4)', grown, x, k, j
end program
