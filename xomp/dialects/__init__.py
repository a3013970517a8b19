"""Syntax and verifiers: `omp`, `fir`, and what the standard dialects lack."""

TRACEBACK_VARIABLE = "XOMP_TRACEBACK"
"""Set in the environment, it shows Python's traceback with an error."""
