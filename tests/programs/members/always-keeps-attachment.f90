! map(always, to:) of a record sends its scalars again, and leaves its attached pointer on the device.
program always_keeps_attachment
  implicit none
  type :: view
    integer :: gain
    integer, pointer :: cells(:)
  end type
  type(view) :: v
  integer :: seen

  allocate(v%cells(2))
  v%gain = 1
  v%cells = 5
  !$omp target enter data map(to: v, v%cells)
  v%gain = 3
  v%cells = 0
  !$omp target map(always, to: v) map(from: seen)
  seen = v%gain * v%cells(2)
  !$omp end target
  !$omp target exit data map(delete: v, v%cells)
  print '(i0)', seen
end program
