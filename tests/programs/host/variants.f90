! declare variant by construct, device, score and run-time condition; dispatch and its clauses.
module procedures
  use iso_c_binding
  use omp_lib
  implicit none
  private
  public :: which, tuned, locate, fast, on_host
  logical :: fast = .false.
  type(c_ptr) :: on_host
  interface tuned
    module procedure plain
  end interface
contains
  integer function which()
    !$omp declare variant(in_parallel) match(construct={parallel})
    !$omp declare variant(in_loop) match(construct={parallel, do})
    !$omp declare variant(on_device) match(device={kind(nohost)})
    !$omp declare variant(in_loop) match(device={arch("amdgcn")})
    which = 1
  end function
  integer function in_parallel()
    in_parallel = 2
  end function
  integer function in_loop()
    in_loop = 3
  end function
  integer function on_device()
    on_device = 4
  end function

  function plain(word) result(text)
    character(*) :: word
    character(8) :: text
    !$omp declare variant(quick) match(user={condition(fast)})
    !$omp declare variant(plain: sent) match(construct={dispatch})
    text = 'plain' // word
  end function
  character(8) function quick(word)
    character(*) :: word
    quick = 'quick' // word
  end function
  character(8) function sent(word)
    character(*) :: word
    sent = 'sent' // word
  end function

  subroutine locate(p, q)
    type(c_ptr), value :: p
    type(c_ptr) :: q
    !$omp declare variant(locate_there) match(construct={dispatch}) adjust_args(need_device_ptr: p, q)
    print '(a)', 'base'
  end subroutine
  subroutine locate_there(p, q)
    type(c_ptr), value :: p
    type(c_ptr) :: q
    print '(2l2)', c_associated(p, on_host), c_associated(q, on_host)
  end subroutine
end module

program variants
  use iso_c_binding
  use omp_lib
  use procedures, pick => which
  implicit none
  integer, target :: got(6)
  integer :: i, offset
  character(8) :: text(4)
  type(c_ptr) :: p, q
  got(1) = pick()
  !$omp parallel num_threads(1)
  got(2) = pick()
  !$omp do
  do i = 3, 3
    got(i) = pick()
  end do
  !$omp end parallel
  !$omp teams loop
  do i = 4, 4
    got(i) = pick()
  end do
  do i = 5, 6
    !$omp target map(got) if(i == 5)
    got(i) = pick()
    !$omp end target
  end do
  print '(6i2)', got

  do i = 0, 1
    fast = i == 1
    text(1) = tuned('!')
    !$omp dispatch
    text(2) = tuned(text(1)(1:1))
    !$omp dispatch nocontext(fast)
    text(3) = tuned('!')
    !$omp dispatch novariants(fast) depend(in: got) nowait
    text(4) = tuned('!')
    print '(4a)', text(:3), trim(text(4))
  end do

  on_host = c_loc(got)
  p = on_host
  q = on_host
  !$omp target data map(got)
  call locate(p, q)
  !$omp dispatch
  call locate(p, q)
  !$omp dispatch is_device_ptr(q)
  call locate(p, q=q)
  !$omp dispatch device(omp_get_initial_device())
  call locate(p, q)
  !$omp end target data

  do offset = 0, 10, 10
    print '(2i3)', inner(2)
  end do
contains
  function inner(n) result(values)
    integer :: n, values(n)
    !$omp declare variant(shifted) match(user={condition(offset > 0)})
    values = 1
  end function
  function shifted(n) result(values)
    integer :: n, values(n)
    values = offset
  end function
end program
