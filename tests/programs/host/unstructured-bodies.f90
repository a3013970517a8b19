! Regions and loop bodies may branch freely inside, and a loop may change the variable that bounded it.
program unstructured_bodies
  implicit none
  integer :: n, last, steps, total, i, k
  n = 12
  total = 0
  !$omp parallel num_threads(3) firstprivate(n) private(k, steps)
  !$omp do lastprivate(last) reduction(+: total) schedule(static, 5)
  do i = 1, n
    n = 100
    last = i
    k = i
    steps = 0
10  if (k == 1) goto 20
    k = merge(k/2, 3*k + 1, mod(k, 2) == 0)
    steps = steps + 1
    goto 10
20  select case (steps)
    case (0:2)
      cycle
    case (19)
      total = total + 1000
    case default
      total = total + steps
    end select
  end do
  !$omp critical (search)
  do k = 1, 10
    if (k*k > 20) exit
  end do
  total = total + k
  !$omp end critical (search)
  !$omp end parallel
  print '(i0,1x,i0)', total, last
end program
