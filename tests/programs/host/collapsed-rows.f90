! Every schedule runs each iteration of a collapsed nest once, wherever its chunks cut the rows.
program collapsed_rows
  use omp_lib
  implicit none
  call nest(4, 3, 5, omp_sched_static, 0)
  call nest(4, 3, 5, omp_sched_static, 7)
  call nest(2, 1, 9, omp_sched_dynamic, 4)
  call nest(5, 4, 1, omp_sched_guided, 2)
  call nest(3, 0, 5, omp_sched_dynamic, 1)
  call nest(3, 2, -1, omp_sched_static, 0)
contains
  subroutine nest(ni, nj, nk, kind, chunk)
    integer, intent(in) :: ni, nj, nk, chunk
    integer(omp_sched_kind), intent(in) :: kind
    integer :: visits(9, 9, 9), i, j, k, code
    visits = 0
    code = -1
    call omp_set_schedule(kind, chunk)
    !$omp parallel num_threads(3)
    !$omp do collapse(3) schedule(runtime) lastprivate(code)
    do i = 1, ni
      do j = nj, 1, -1
        do k = 1, nk, 2
          visits(k, j, i) = visits(k, j, i) + 1
          code = 100*i + 10*j + k
        end do
      end do
    end do
    !$omp do simd collapse(3) schedule(static, 4)
    do i = ni, 1, -1
      do j = 1, nj
        do k = 1, nk, 2
          visits(k, j, i) = visits(k, j, i) + 10
        end do
      end do
    end do
    !$omp end parallel
    if (count(visits /= 0) == 0) code = -1
    print '(*(i0,:,1x))', count(visits == 11), count(visits /= 0), code
  end subroutine
end program
