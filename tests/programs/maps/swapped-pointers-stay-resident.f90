! Pointers that are swapped on the host, or entered through a dummy, lead to the resident data.
module residence
  implicit none
contains
  subroutine enter(x)
    integer :: x(:)
    !$omp target enter data map(to: x)
  end subroutine
end module

program swapped_pointers_stay_resident
  use residence
  implicit none
  integer, pointer :: old(:), new(:), spare(:)
  integer :: step, i

  allocate(old(3), new(3))
  old = [1, 2, 3]
  new = 0
  call enter(old)
  call enter(new)
  do step = 1, 3
    !$omp target teams distribute parallel do
    do i = 1, 3
      new(i) = 2 * old(i)
    end do
    spare => old; old => new; new => spare
  end do
  print '(*(i0,:,1x))', old
  !$omp target exit data map(from: old, new)
  print '(*(i0,:,1x))', old, new
end program
