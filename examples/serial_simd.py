"""A kernel pattern for `target simd`, so that the host evaluates its loop's bounds."""

from xomp import PATTERNS, KernelPattern, omp

SHAPE = (omp.SimdOp, omp.LoopNestOp)
PATTERNS.insert(0, KernelPattern(SHAPE, omp.KernelType.GENERIC, "it is one vector loop"))
