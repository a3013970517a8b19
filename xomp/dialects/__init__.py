"""Syntax and verifiers: `omp`, `fir`, and what the standard dialects lack."""
