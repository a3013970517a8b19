! A kernel that uses a record of which only some members are present maps no others, and leaves nothing.
module models
  use omp_lib
  use iso_c_binding
  implicit none
  type :: field_t
    integer, allocatable :: values(:)
    integer :: fixed(4)
  end type
  type :: model_t
    integer, allocatable :: never(:), big(:)
    integer :: steps
    type(field_t) :: heat, others(2)
    type(field_t), allocatable :: extra
  end type
contains
  subroutine method(this)
    class(model_t) :: this
    !$omp target
    this%heat%values(2) = this%heat%values(2) + 10
    !$omp end target
  end subroutine
  subroutine whole(title, model)
    character(*) :: title
    type(model_t) :: model
    !$omp target map(tofrom: model)
    model%steps = model%steps + sum(model%big) + model%others(2)%values(1)
    !$omp end target
    print '(a,*(1x,i0))', title, model%steps, model%heat%values
  end subroutine
end module

program present_in_part
  use models
  implicit none
  type(model_t) :: model
  type(field_t) :: fields(3)
  model%heat%values = [1, 2, 3]
  model%others(2)%values = [100]
  model%big = [1000]
  model%steps = 4
  !$omp target data map(tofrom: model%heat%values)
  model%big(1) = 2000
  !$omp target
  model%heat%values(1) = 7
  !$omp end target
  call method(model)
  !$omp end target data
  call whole('array', model)
  !$omp target enter data map(to: model%steps)
  !$omp target
  model%steps = 0
  !$omp end target
  !$omp target exit data map(from: model%steps)
  call whole('scalar', model)
  call method(model)
  call whole('absent', model)
  fields = field_t([1], 0)
  !$omp target data map(tofrom: fields(2:2))
  !$omp target
  fields(2)%values(1) = 2
  !$omp end target
  !$omp end target data
  !$omp target map(tofrom: fields)
  fields(1)%values(1) = fields(2)%values(1) + fields(3)%values(1)
  !$omp end target
  print '(a,*(1x,i0))', 'elements', fields(1)%values
end program
