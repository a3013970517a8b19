! Common blocks, strided sections and nested components as list items.
program main
  implicit none
  type :: field_t
    integer, allocatable :: values(:)
    integer :: fixed(4)
  end type
  type :: model_t
    integer :: steps
    type(field_t) :: heat
    type(field_t), allocatable :: extra
  end type
  type(model_t) :: model
  integer :: n, mesh(2), other, seed, ticks, i, a(6), seen(6), got(2, 0:2)
  common /grid/ n, mesh
  common /more/ other
  common /rng/ seed
  common /clock/ ticks
  !$omp threadprivate(/rng/, /clock/)

  n = 3; mesh = 1; other = 9
  !$omp target teams distribute parallel do map(tofrom: /grid/)
  do i = 1, 2
    mesh(i) = mesh(i) + n * i
  end do
  !$omp parallel num_threads(1) firstprivate(/grid/, /more/)
  print '(*(i3))', n, mesh, other
  !$omp end parallel
  seed = 70; ticks = 90
  !$omp parallel do num_threads(3) schedule(static, 1) copyin(/rng/, /clock/)
  do i = 0, 2
    got(:, i) = [seed, ticks]
  end do
  print '(*(i3))', got

  a = 0
  !$omp target data map(to: a(1:6:1))
  a = 9
  !$omp target update to(a(1:6:2))
  !$omp target map(from: seen)
  seen = a
  a = 5
  !$omp end target
  !$omp target update from(a(6:1:-3))
  !$omp end target data
  print '(*(i2))', seen, a

  model%heat%values = [1, 2, 3]; model%steps = 4
  !$omp target map(tofrom: model%heat) map(to: model%steps)
  model%heat%values(1) = model%heat%values(2) * model%heat%values(3) + model%steps
  model%steps = -1
  !$omp end target
  print '(*(i3))', model%heat%values, model%steps

  allocate (model%extra)
  model%extra%values = [1, 1]; model%heat%fixed = 0
  !$omp target data map(to: model)
  model%extra%values(:) = 2; model%heat%values(:) = 3; model%heat%fixed = 4
  !$omp target update to(model%extra%values, model%heat%fixed(::3))
  !$omp target map(from: seen)
  seen = [model%extra%values(2), model%heat%values(2), model%heat%fixed]
  !$omp end target
  print '(*(i2))', seen
  !$omp target update to(model%heat)
  !$omp target map(from: seen)
  seen = [model%extra%values(2), model%heat%values(2), model%heat%fixed]
  !$omp end target
  print '(*(i2))', seen
  !$omp end target data

  !$omp target data map(tofrom: a)
  !$omp target data use_device_addr(a)
  call clear(a)
  !$omp end target data
  !$omp end target data
  print '(*(i2))', a
contains
  subroutine clear(on_device)
    integer :: on_device(6)
    !$omp target is_device_ptr(on_device)
    on_device = 0
    !$omp end target
  end subroutine
end program
