! The constructs and queries of a team, in teams smaller than a warp and larger than one.
module team_constructs_ops
  use omp_lib
  implicit none
contains
  integer function position()
    !$omp declare target
    position = 1000*omp_get_level() + omp_get_thread_num()
  end function
end module
program team_constructs
  use team_constructs_ops
  implicit none
  integer :: wanted, i, j, own, n, last, cursor
  integer :: copies(0:39), nested(0:39), order(12), owner(12), parts(3), grid(4, 3), outside
  complex(8) :: z
  do wanted = 3, 35, 32
    copies = 0
    nested = 0
    parts = 0
    cursor = 0
    z = 0
    !$omp target map(tofrom: copies, nested, parts, cursor, z) map(from: order, owner, n, last, outside)
    outside = position()
    !$omp parallel num_threads(wanted) private(own)
    !$omp single
    own = 42
    n = omp_get_num_threads()
    !$omp end single copyprivate(own)
    copies(omp_get_thread_num()) = own + position() - omp_get_thread_num()
    !$omp parallel num_threads(1)
    nested(omp_get_ancestor_thread_num(1)) = position() + omp_get_team_size(1) - n
    !$omp end parallel
    !$omp do ordered schedule(dynamic)
    do i = 1, 12
      !$omp ordered
      cursor = cursor + 1
      order(cursor) = i
      !$omp end ordered
    end do
    !$omp do schedule(static, 2) lastprivate(last)
    do i = 1, 12
      owner(i) = omp_get_thread_num() - mod((i - 1)/2, n)
      last = i*i
    end do
    !$omp sections
    parts(1) = parts(1) + 1
    !$omp section
    !$omp task
    parts(2) = parts(2) + 2
    !$omp end task
    !$omp taskwait
    !$omp end sections
    !$omp masked
    parts(3) = parts(1) + parts(2)
    !$omp end masked
    !$omp atomic
    z = z + (1, 2)
    !$omp end parallel
    !$omp end target
    print '(4l2)', n <= wanted, all(copies(:n - 1) == 1042), all(nested(:n - 1) == 2000), z == n*(1, 2)
    print '(12i3)', order, owner
    print '(5i4)', parts, last, outside
  end do

  ! Sizes that only the device can work out.
  parts = [2, 5, 0]
  !$omp target map(to: parts) map(from: grid)
  !$omp teams distribute parallel do collapse(2) num_teams(parts(1)) num_threads(parts(2)) dist_schedule(static, 5)
  do j = 3, 1, -1
    do i = 1, 4
      grid(i, j) = merge(10*j + i, -1, omp_get_num_teams() <= 2 .and. omp_get_num_threads() <= 5)
    end do
  end do
  !$omp end target
  print '(12i3)', grid
end program
