"""From Fortran to IR that means what the source says (see docs/frontend.md).

Only `load` and `repairs` import xDSL, so the rest can be at work while that import runs.
"""
