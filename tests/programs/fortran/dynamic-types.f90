! Polymorphic arrays and their sections, kind parameters, finalisers, defined I/O and SELECT RANK.
module dynamic_types_zoo
  implicit none
  type :: animal
    integer :: legs = 4
  contains
    procedure :: sound
    procedure, nopass :: family
    procedure, pass(self) :: scaled
    procedure :: show
    generic :: write(formatted) => show
    generic :: operator(*) => scaled
  end type
  type, extends(animal) :: bird
    real(8) :: span = 1.5
  contains
    procedure :: sound => chirp
    procedure, nopass :: family => birds
  end type
  type, extends(bird) :: parrot
    character(:), allocatable :: phrase
  contains
    final :: gone
  end type
  type :: vector(k, n)
    integer, kind :: k, n
    real(k) :: x(abs(n)) = 2
  end type
  integer :: finalised = 0
contains
  function sound(self)
    class(animal), intent(in) :: self
    character(:), allocatable :: sound
    sound = repeat('grr', self%legs / 2)
  end function
  function chirp(self) result(sound)
    class(bird), intent(in) :: self
    character(:), allocatable :: sound
    sound = 'tweet'
  end function
  integer function family()
    family = 1
  end function
  integer function birds()
    birds = 2
  end function
  function scaled(factor, self)
    integer, intent(in) :: factor
    class(animal), intent(in) :: self
    class(animal), allocatable :: scaled
    scaled = self
    scaled%legs = self%legs * factor
  end function
  subroutine show(self, unit, iotype, list, status, message)
    class(animal), intent(in) :: self
    integer, intent(in) :: unit, list(:)
    character(*), intent(in) :: iotype
    integer, intent(out) :: status
    character(*), intent(inout) :: message
    write (unit, '(a,i0)', iostat=status) 'legs=', self%legs
  end subroutine
  impure elemental subroutine gone(self)
    type(parrot), intent(inout) :: self
    finalised = finalised + 1
  end subroutine
  subroutine classify(x)
    class(*), intent(in) :: x(:)
    select type (x)
    class is (animal)
      print '(a,*(1x,i0))', 'animal', x%legs
    class is (bird)
      print '(a,*(1x,f0.1))', 'some bird', x(size(x):1:-1)%span
    type is (bird)
      print '(a,*(1x,i0))', 'bird', x(2:)%legs
    type is (character(*))
      print '(a,*(1x,a))', 'text', x
    type is (logical(2))
      print '(a,*(1x,l1))', 'logical', x
    type is (complex(8))
      print '(a,*(1x,f0.1))', 'complex', x
    type is (vector(8, -2))
      print '(a,*(1x,f0.1))', 'vector', x(1)%x
    class default
      print '(a)', 'other'
    end select
  end subroutine
  subroutine ranks(x)
    class(animal), intent(in) :: x(..)
    select rank (x)
    rank (0)
      print '(a)', x%sound()
    rank (1)
      print '(a,1x,i0)', x(size(x))%sound(), x%family()
    rank default
      print '(*(i0,1x))', rank(x), shape(x), storage_size(x)
      call inner(x)
    end select
  end subroutine
  subroutine inner(x)
    type(animal), intent(in) :: x(..)
    print '(*(i0,1x))', size(x), lbound(x), storage_size(x)
  end subroutine
end module

program dynamic_types
  use dynamic_types_zoo
  implicit none
  class(animal), allocatable, target :: flock(:), grid(:, :), one
  class(animal), pointer :: some(:)
  class(*), pointer :: anything(:)
  type(vector(8, -2)) :: vectors(1)
  integer :: i

  allocate (bird :: flock(0:4), grid(2, 3))
  flock%legs = [(i, i=0, 4)]
  some => flock(4:0:-2)
  call classify(some)
  anything => some(2:)
  call classify(anything)
  anything => flock%legs
  call classify(anything)
  call classify(['ab', 'cd'])
  call classify([.true._2, .false._2])
  call classify([(1d0, 2d0)])
  call classify(vectors)
  call classify([animal(1), animal(2)])
  call ranks(some)
  call ranks(some(2))
  call ranks(grid)
  one = 3 * some(1)
  print '(dt,1x,a,2(1x,l1))', one, one%sound(), same_type_as(one, flock), extends_type_of(one, animal())
  deallocate (flock)
  allocate (parrot :: flock(3))
  call classify(flock(::2))
  deallocate (flock)
  print '(i0)', finalised
end program
