module home
  integer :: cells(3)
end
module relay
  use home
end
subroutine s()
  use relay
  ! has: tofrom\) capture\(ByRef\).*name = "cells"
  !$omp target teams distribute
  do i = 1, 3
    cells(i) = i
  end do
end
