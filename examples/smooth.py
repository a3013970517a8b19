"""Calls a Fortran kernel on NumPy arrays."""

import numpy as np

import xomp

SOURCE = """
subroutine smooth(old, new, change)
  real(8), intent(in) :: old(:)
  real(8), intent(inout) :: new(:)
  real(8), intent(out) :: change
  change = 0
  !$omp target teams distribute parallel do map(to: old) reduction(max: change)
  do i = 2, size(old) - 1
    new(i) = (old(i - 1) + old(i + 1)) / 2
    change = max(change, abs(new(i) - old(i)))
  end do
end subroutine
"""

library = xomp.loads(SOURCE).compile()
rod = np.zeros((2, 5))
rod[:, 0] = 100
old, new = rod[:, ::-1]  # Two reversed views, which Fortran reads and writes in place.
while library.smooth(old, new) > 1e-9:  # `change` is left out, so it is returned.
    old, new = new, old
print(new.round(3))
