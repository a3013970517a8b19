! Each procedure stops in its own way if `how` is 1, and otherwise adds one to `a`.
module stops
  implicit none
contains
  subroutine plain(a, how)
    integer :: a(:), how
    if (how == 1) stop
    a = a + 1
  end
  subroutine with_code(a, how)
    integer :: a(:), how
    if (how == 1) stop 3
    a = a + 1
  end
  subroutine with_text(a, how)
    integer :: a(:), how
    if (how == 1) error stop 'no convergence'
    a = a + 1
  end
  subroutine bad_allocation(a, how)
    integer :: a(:), how
    integer, allocatable :: b(:)
    if (how == 1) allocate(b(1))
    allocate(b, source=a)
    a = a + 1
  end
  subroutine bad_print(a, how)
    integer :: a(:), how
    character(4) :: form
    form = merge('(l1)', '(f0)', how == 0)
    print form, .true.
    a = a + 1
  end
  subroutine division(a, how)
    integer :: a(:), how
    a = a + size(a) / (size(a) * (1 - how))
  end
  subroutine in_worker(a, how)
    use omp_lib
    integer :: a(:), how
    !$omp parallel num_threads(3)
    if (how == 1 .and. omp_get_thread_num() == 2) error stop 4
    do while (how == 1)
      !$omp atomic
      a(1) = a(1) + 1
    end do
    !$omp end parallel
    a = a + 1
  end
  subroutine in_critical(a, how)
    integer :: a(:), how, i
    !$omp parallel do num_threads(3)
    do i = 1, size(a)
      !$omp critical
      if (how == 1) stop 5
      a(i) = a(i) + 1
      !$omp end critical
    end do
  end
  subroutine in_kernel(a, how)
    integer :: a(:), how, i
    !$omp target teams distribute parallel do map(tofrom: a)
    do i = 1, size(a)
      if (how == 1 .and. i == size(a)) stop 6
      a(i) = a(i) + 1
    end do
  end
  subroutine while_mapped(a, how)
    integer :: a(:), how
    !$omp target data map(tofrom: a)
    if (how == 1) stop 7
    !$omp target
    a = a + 1
    !$omp end target
    !$omp end target data
  end
  subroutine not_present(a, how)
    integer :: a(:), how, b(4)
    !$omp target data map(to: b) if(how == 0)
    !$omp target map(tofrom: a) map(present, to: b)
    a = a + 1
    !$omp end target
    !$omp end target data
  end
  subroutine no_device(a, how)
    integer :: a(:), how
    !$omp target map(tofrom: a) device(99 * how)
    a = a + 1
    !$omp end target
  end
end
