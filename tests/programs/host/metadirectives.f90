! Metadirectives: scores, conditions that are known only at run time, and host against device.
module placed
  use omp_lib
  implicit none
  integer, parameter :: version = 2
contains
  ! The device's version of a procedure is inside `target`, and the host's is not.
  integer function team_size()
    !$omp declare target
    !$omp begin metadirective when(construct={target}: parallel num_threads(3)) &
    !$omp& otherwise(parallel num_threads(2))
    if (omp_get_thread_num() == 0) team_size = omp_get_num_threads()
    !$omp end metadirective
  end function

  ! The loop is copied for each choice, with its labels and names.
  subroutine sum_odd(wide, nested, total, threads)
    logical :: wide, nested
    integer :: total, threads, i, j
    total = 0
    !$omp begin metadirective when(user={condition(wide)}: parallel num_threads(4))
    !$omp metadirective &
    !$omp& when(construct={parallel}, user={condition(nested)}: masked taskloop reduction(+: total)) &
    !$omp& when(construct={parallel}: do reduction(+: total) private(j))
    rows: do i = 1, 6
      if (mod(i, 2) == 0) cycle rows
      do 10 j = 1, 3
        if (j == 2) go to 10
        total = total + i
10    continue
      if (i == 1) threads = omp_get_num_threads()
    end do rows
    !$omp end metadirective
  end subroutine
end module

program metadirectives
  use placed
  implicit none
  integer :: i, k, n, total, threads, sizes(4)
  logical :: offload
  !$omp target map(from: k)
  k = team_size()
  !$omp end target
  print '(2i3)', team_size(), k

  do k = 0, 2
    call sum_odd(k > 0, k > 1, total, threads)
    print '(2i3)', total, threads
  end do

  !$omp metadirective when(device={kind(host)}: parallel do num_threads(2)) &
  !$omp& when(user={condition(score(2 * version): version == 2)}: parallel do num_threads(3)) &
  !$omp& when(user={condition(score(99): version > 2)}: error) &
  !$omp& when(implementation={vendor(cray)}: error) default(nothing)
  do i = 1, 4
    sizes(i) = omp_get_num_threads()
  end do
  print '(4i3)', sizes

  do k = 0, 1
    offload = k == 1
    !$omp target map(from: sizes) if(offload)
    !$omp metadirective when(device={kind(nohost)}: teams distribute num_teams(2)) &
    !$omp& otherwise(parallel do num_threads(3))
    do i = 1, 4
      sizes(i) = 10 * omp_get_num_teams() + omp_get_num_threads()
    end do
    !$omp end target
    print '(4i3)', sizes

    n = merge(0, omp_get_initial_device(), offload)
    !$omp metadirective when(target_device={device_num(n), kind(nohost)}: parallel num_threads(2))
    block
      if (omp_get_thread_num() == 0) threads = omp_get_num_threads()
    end block
    print '(i3)', threads
  end do

  total = 0
  !$omp parallel num_threads(3)
  !$omp metadirective when(construct={parallel}: atomic)
  total = total + 1
  !$omp metadirective when(construct={teams}:) otherwise(barrier)
  !$omp masked
  print '(i3)', total
  !$omp end masked
  !$omp end parallel
end program
