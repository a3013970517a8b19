"""Optimisations."""

from xomp.transforms.stage import Stage

ON_FIR: tuple[Stage, ...] = ()
ON_OMP: tuple[Stage, ...] = ()
ON_LLVM: tuple[Stage, ...] = ()
