! scope, nowait with a condition, taskloop simd, ordered simd, error and requires.
subroutine append(list, count, value)
  integer :: list(*), count, value
  !$omp ordered simd
  count = count + 1
  list(count) = value
  !$omp end ordered
end subroutine

program scope_and_simd_forms
  use omp_lib
  !$omp requires atomic_default_mem_order(acq_rel) dynamic_allocators
  implicit none
  integer :: i, j, k, total, own, a(8), count
  logical :: hurry
  total = 0
  own = 5
  !$omp parallel num_threads(3) private(hurry)
  !$omp scope firstprivate(own) reduction(+: total)
  own = own + omp_get_thread_num()
  total = total + own
  !$omp end scope
  !$omp scope
  !$omp atomic
  total = total + 100
  !$omp end scope
  hurry = own < 0
  !$omp do nowait(hurry)
  do i = 1, 8
    a(i) = i
  end do
  !$omp masked
  print '(3i4)', total, own, sum(a)
  !$omp end masked
  !$omp end parallel

  k = 10
  total = 0
  !$omp parallel masked taskloop simd linear(k: 2) reduction(+: total) grainsize(3) simdlen(4)
  do i = 8, 1, -1
    a(i) = k
    k = k + 2
    total = total + i
  end do
  print '(11i3)', a, i, k, total
  !$omp parallel default(none) shared(a)
  !$omp single
  !$omp taskloop simd collapse(2) aligned(a: 4) if(simd: .true.)
  do j = 0, 1
    do i = 1, 4
      a(4 * j + i) = j
    end do
  end do
  !$omp end single
  !$omp end parallel
  print '(8i3)', a

  count = 0
  !$omp parallel do simd ordered num_threads(3) schedule(static, 1)
  do i = 1, 4
    !$omp ordered threads simd
    count = count + 1
    a(count) = i
    !$omp end ordered
  end do
  !$omp simd aligned(a: 4)
  do i = 5, 6
    !$omp ordered simd
    count = count + 1
    a(count) = a(count - 1) + i
    !$omp end ordered
  end do
  !$omp simd
  do i = 7, 8
    call append(a, count, i)
  end do
  print '(8i3)', a
  if (count /= 8) then
    !$omp error at(execution) message('not reached')
  end if
end program
