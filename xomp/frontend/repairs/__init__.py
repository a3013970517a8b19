"""Patterns that mend Flang's IR.

Those in `table` run as Fortran is read, since they need what the respelling has marked. The others
are stages of `omp-lower`, so they also mend IR that Flang wrote without xomp.
"""
