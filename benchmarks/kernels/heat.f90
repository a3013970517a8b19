! A seven-point stencil over module allocatables with halos, collapsed over two of three loops.
module grid
  implicit none
  integer :: nx, ny, nz
  real(8) :: alpha
  real(8), allocatable :: t(:, :, :), next(:, :, :)
contains
  subroutine diffuse()
    integer :: i, j, k
    !$omp parallel
    !$omp do collapse(2)
    do k = 1, nz
      do j = 1, ny
        do i = 1, nx
          next(i, j, k) = t(i, j, k) + alpha * (t(i - 1, j, k) + t(i + 1, j, k) + t(i, j - 1, k) &
            + t(i, j + 1, k) + t(i, j, k - 1) + t(i, j, k + 1) - 6 * t(i, j, k))
        end do
      end do
    end do
    !$omp do
    do k = 1, nz
      t(1:nx, 1:ny, k) = next(1:nx, 1:ny, k)
    end do
    !$omp end parallel
  end subroutine
end module

program heat
  use grid
  implicit none
  integer :: r
  integer(8) :: t0, t1, rate
  nx = 64; ny = 32; nz = 32; alpha = 0.1d0
  allocate(t(0:nx + 1, 0:ny + 1, 0:nz + 1), next(0:nx + 1, 0:ny + 1, 0:nz + 1))
  t = 0; t(0, :, :) = 100
  call system_clock(t0, rate)
  do r = 1, 2000
    call diffuse()
  end do
  call system_clock(t1)
  print '(a,es16.8)', 'checksum', sum(t)
  print '(a,f10.5)', 'seconds', real(t1 - t0, 8) / rate
end program
