! A private variable of any shape, on any construct, has the alignment of its allocator.
module aligned_copies
  use omp_lib
  implicit none
  integer :: misaligned = 0, total = 0
contains
  subroutine note(addresses, value)
    integer(8) :: addresses(:)
    integer :: value
    !$omp critical
    misaligned = misaligned + count(mod(addresses, 512) /= 0)
    total = total + value
    !$omp end critical
  end subroutine

  subroutine run(h, given, text)
    integer(omp_allocator_handle_kind) :: h
    integer :: x, table(3), given(:), i
    integer, allocatable :: heap(:)
    character(*) :: text
    x = 4
    table = [1, 2, 3]
    heap = [10, 20]
    !$omp parallel num_threads(3) firstprivate(x, table) allocate(h: x) &
    !$omp   allocate(omp_default_mem_alloc: table)
    call note([loc(x)], x*sum(table))
    !$omp end parallel
    !$omp parallel num_threads(2) firstprivate(table, heap, given, text) &
    !$omp   allocate(h: table, heap, given, text)
    call note([loc(table), loc(heap), loc(given), loc(text)], sum(heap) + given(2) + len_trim(text))
    deallocate (heap)
    !$omp end parallel
    !$omp teams num_teams(2) firstprivate(x, table) allocate(h: x, table)
    call note([loc(x), loc(table)], x + table(3))
    !$omp end teams
    !$omp parallel num_threads(2)
    do i = 1, 2
      !$omp single firstprivate(heap, text) allocate(h: heap, text)
      call note([loc(heap), loc(text)], heap(i) + len_trim(text))
      !$omp task firstprivate(table) allocate(h: table)
      call note([loc(table)], table(2))
      !$omp end task
      !$omp end single
      !$omp sections firstprivate(x) allocate(h: x)
      call note([loc(x)], x)
      !$omp end sections
    end do
    !$omp end parallel
  end subroutine
end module

program allocate_clause
  use aligned_copies
  integer(omp_allocator_handle_kind) :: aligned
  integer :: given(2) = [100, 200]
  character(5) :: text = 'abc'
  aligned = omp_init_allocator(omp_default_mem_space, 1, [omp_alloctrait(omp_atk_alignment, 512)])
  call run(aligned, given, text)
  call omp_destroy_allocator(aligned)
  print '(i0,1x,i0)', misaligned, total
end program
