! The allocate and allocators directives, align, and allocators on loops and in target regions.
module aligned_data
  use iso_c_binding
  use omp_lib
  implicit none
  real, target :: table(3)
  !$omp allocate(table) align(512)
contains
  logical function is_aligned(x, alignment)
    type(*), target :: x(..)
    integer, value :: alignment
    is_aligned = modulo(transfer(c_loc(x), 0_c_intptr_t), int(alignment, c_intptr_t)) == 0
  end function

  subroutine locals(handle, n)
    integer(omp_allocator_handle_kind) :: handle
    integer :: n
    real :: fixed(3), automatic(n), plain
    !$omp allocate(fixed) align(256) allocator(omp_low_lat_mem_alloc)
    !$omp allocate(automatic) allocator(handle)
    !$omp allocate(plain) allocator(omp_high_bw_mem_alloc)
    integer :: later
    later = 1
    print '(3l2)', is_aligned(table, 512), is_aligned(fixed, 256), is_aligned(automatic, 1024)
  end subroutine
end module

program allocate_directives
  use aligned_data
  implicit none
  type(omp_alloctrait), parameter :: traits(1) = [omp_alloctrait(omp_atk_alignment, 1024)]
  integer(omp_allocator_handle_kind) :: handle, made
  integer, allocatable :: a(:), b(:, :)
  integer, pointer :: p(:)
  integer :: i, x, row(5)
  logical :: ok(4)
  handle = omp_init_allocator(omp_default_mem_space, 1, traits)
  call locals(handle, 7)

  !$omp allocators allocate(handle: a) allocate(align(2048), allocator(handle): b)
  allocate(a(3), b(2, 2), source=7)
  print '(2l2, i3)', is_aligned(a, 1024), is_aligned(b, 2048), sum(a) + sum(b)
  deallocate(a)
  !$omp allocate(a) align(4096)
  !$omp allocate allocator(handle)
  allocate(integer :: a(3), p(4))
  print '(2l2)', is_aligned(a, 4096), is_aligned(p, 1024)
  deallocate(a, p)

  x = 3
  !$omp parallel do firstprivate(x) private(row) allocate(handle: x, row)
  do i = 1, 4
    ok(i) = is_aligned(x, 1024) .and. is_aligned(row, 1024) .and. x == 3
  end do
  print '(4l2)', ok
  !$omp parallel num_threads(2) firstprivate(x) allocate(align(2048): x)
  if (omp_get_thread_num() == 1) ok(1) = is_aligned(x, 2048) .and. x == 3
  !$omp single private(row) allocate(allocator(handle), align(2048): row)
  ok(2) = is_aligned(row, 2048)
  !$omp end single
  !$omp do simd private(row) allocate(align(512): row)
  do i = 3, 4
    ok(i) = is_aligned(row, 512)
  end do
  !$omp end parallel
  print '(4l2)', ok

  made = 0
  !$omp target uses_allocators(omp_const_mem_alloc, made(traits)) map(from: ok) &
  !$omp& firstprivate(x) private(row) allocate(made: x) allocate(omp_const_mem_alloc: row)
  ok(1) = is_aligned(x, 1024) .and. x == 3
  !$omp parallel do private(row) allocate(made: row)
  do i = 2, 4
    ok(i) = is_aligned(row, 1024)
  end do
  !$omp end target
  print '(4l2, i2)', ok, made
  call omp_destroy_allocator(handle)
end program
