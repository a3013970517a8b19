! A component is mapped by its own type's default mapper, and delete reaches all that it mapped.
module parts
  implicit none
  type :: part
    integer :: setting, reading
  end type
  !$omp declare mapper(part :: p) map(to: p%setting) map(tofrom: p%reading)
  type :: machine
    integer :: runs
    type(part) :: main, spares(2)
  end type
end module

program component_default_mapper
  use parts
  use omp_lib
  use iso_c_binding
  implicit none
  type(machine), target :: m(2)

  m = machine(1, part(2, 3), part(4, 5))
  !$omp target map(tofrom: m)
  m(2)%runs = 0
  m(2)%main = part(-1, m(2)%main%setting)
  m(2)%spares(2) = part(-1, m(2)%spares(2)%setting)
  !$omp end target
  print '(*(i0,:,1x))', m(2)
  !$omp target enter data map(to: m)
  !$omp target enter data map(to: m)
  print '(i0)', omp_target_is_present(c_loc(m), omp_get_default_device())
  !$omp target exit data map(delete: m)
  print '(i0)', omp_target_is_present(c_loc(m), omp_get_default_device())
end program
