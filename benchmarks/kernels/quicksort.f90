! Recursive tasks with a cut-off of the program's own.
module sorting
  implicit none
contains
  recursive subroutine sort(a)
    integer, intent(inout), target :: a(:)
    integer :: low, high, pivot, swapped
    if (size(a) < 2) return
    pivot = a(size(a) / 2); low = 1; high = size(a)
    do while (low <= high)
      do while (a(low) < pivot)
        low = low + 1
      end do
      do while (a(high) > pivot)
        high = high - 1
      end do
      if (low <= high) then
        swapped = a(low); a(low) = a(high); a(high) = swapped
        low = low + 1; high = high - 1
      end if
    end do
    !$omp task shared(a) if(high > 2000)
    call sort(a(:high))
    !$omp end task
    call sort(a(low:))
    !$omp taskwait
  end subroutine
end module

program quicksort
  use sorting
  implicit none
  integer, allocatable :: keys(:)
  integer :: i, r
  integer(8) :: t0, t1, rate
  call system_clock(t0, rate)
  do r = 1, 8
    keys = [(int(mod(i * 7919_8 * i + r, 1000003_8)), i = 1, 200000)]
    !$omp parallel
    !$omp single
    call sort(keys)
    !$omp end single
    !$omp end parallel
  end do
  call system_clock(t1)
  print '(a,es16.8)', 'checksum', real(sum(keys(::1000)), 8)
  print '(a,f10.5)', 'seconds', real(t1 - t0, 8) / rate
end program
