! ENTRY, alternate returns, EQUIVALENCE, BLOCK DATA, statement functions, NAMELIST and Cray pointers.
program legacy_features
  implicit none
  integer :: counts(4), first, i, label, square, whole
  real :: ratio, fraction_of, pointee(2), storage(4)
  character(6) :: title, shout
  character(80) :: text
  integer :: words(2), bytes_of
  integer(1) :: bytes(8)
  external :: shout, whole, fraction_of
  common /totals/ counts, ratio
  common /names/ title
  equivalence (words, bytes), (counts(2), first)
  pointer (address, pointee)
  namelist /state/ counts, ratio
  square(i) = i * i + first

  print '(*(i0,1x))', counts, first, square(3)
  words = [258, -1]
  print '(*(i0,1x))', bytes
  do i = -1, 1
    call sign_of(i, *10, *20)
    print '(a)', 'zero'
    cycle
10  print '(a)', 'negative'
    cycle
20  print '(a)', 'positive'
  end do
  i = 0
30 i = i + 1
  go to (50, 40, 60) i
40 print '(a)', 'second'
  go to 30
50 if (i - 1) 60, 30, 60
60 print '(i0,1x,f0.2)', whole(7), fraction_of(7)
  call apply(shout, title)
  storage = [1, 2, 3, 4]
  address = loc(storage(3))
  print '(*(f0.1,1x))', pointee
  text = '&state counts(3)=99, ratio=2.5 /'
  read (text, nml=state)
  print '(4(i0,1x),f0.1)', counts, ratio
  call add(5)
  call report
end program

block data
  integer :: counts(4)
  real :: ratio
  character(6) :: title
  common /totals/ counts, ratio
  common /names/ title
  data counts(2:4)/2*4, 6/, title/'quiet'/
end block data

subroutine sign_of(i, *, *)
  if (i < 0) return 1
  if (i > 0) return 2
end subroutine

integer function whole(n)
  real :: fraction_of
  whole = n / 2
  return
entry fraction_of(n)
  fraction_of = n / 2.0
end function

character(*) function shout(text)
  character(*) :: text
  shout = trim(text) // '!!!'
end function

subroutine apply(f, text)
  character(*), external :: f
  character(*) :: text
  print '(a,1x,i0)', f(text), len(text)
end subroutine

subroutine add(n)
  integer, save :: total = 10
  total = total + n
  return
entry report
  print '(i0)', total
end subroutine
