! What a pointer component leads to is listed whole, and a pointer inside it too, in either order.
program pointee_and_its_member
  implicit none
  type :: leaf
    integer :: before
    integer, pointer :: cells(:)
    integer :: after
  end type
  type :: branch
    type(leaf), pointer :: tip
  end type
  type :: tree
    integer :: age
    type(branch) :: limbs(3:4), trunk
  end type
  type(tree) :: t
  allocate(t%limbs(3)%tip, t%limbs(4)%tip, t%trunk%tip)
  call plant(t%limbs(3)%tip); call plant(t%limbs(4)%tip); call plant(t%trunk%tip)

  !$omp target map(t%limbs(3)%tip%cells(2:2)) map(t%limbs(3)%tip)
  t%limbs(3)%tip%cells(2) = t%limbs(3)%tip%before + t%limbs(3)%tip%after
  t%limbs(3)%tip%after = 7
  !$omp end target
  !$omp target map(to: t%limbs(4)%tip) map(from: t%limbs(4)%tip%cells)
  t%limbs(4)%tip%cells(1) = t%limbs(4)%tip%before
  t%limbs(4)%tip%cells(2) = t%limbs(4)%tip%after
  !$omp end target
  !$omp target map(t%trunk%tip%cells) map(alloc: t%trunk%tip)
  t%trunk%tip%cells(1) = t%trunk%tip%cells(1) + 1
  !$omp end target
  print '(*(i0,:,1x))', t%limbs(3)%tip%cells, t%limbs(3)%tip%after
  print '(*(i0,:,1x))', t%limbs(4)%tip%cells, t%limbs(4)%tip%after
  print '(*(i0,:,1x))', t%trunk%tip%cells, t%trunk%tip%after
contains
  subroutine plant(l)
    type(leaf), intent(out) :: l
    l%before = 1; l%after = 2
    allocate(l%cells(2), source=10)
  end subroutine
end program
