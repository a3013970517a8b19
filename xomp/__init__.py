"""An OpenMP offload compiler, built as an xDSL plugin.

The names in `__all__` are the public interface, which docs/python-api.md describes. Each is
imported on first use, because a cached `xomp run` has no need of xDSL.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from xomp import analysis
    from xomp.analysis.map_tree import MapNode, read_trees
    from xomp.api.library import Library, Procedure
    from xomp.api.program import Program, load, loads
    from xomp.backend.guard.runner import ProgramStopped
    from xomp.dialects import fir, llvm, omp, tgt
    from xomp.dialects.diagnostics import CompileError
    from xomp.driver.pipeline import STAGES
    from xomp.rewrite import Builder, apply_patterns, pattern
    from xomp.rewrite.kernels import merge_kernels
    from xomp.transforms.kernels.patterns import PATTERNS, KernelPattern

__all__ = [
    "PATTERNS",
    "STAGES",
    "Builder",
    "CompileError",
    "KernelPattern",
    "Library",
    "MapNode",
    "Procedure",
    "Program",
    "ProgramStopped",
    "analysis",
    "apply_patterns",
    "fir",
    "llvm",
    "load",
    "loads",
    "merge_kernels",
    "omp",
    "pattern",
    "read_trees",
    "tgt",
]

_HOMES = {
    "xomp": ("analysis",),
    "xomp.rewrite.kernels": ("merge_kernels",),
    "xomp.api.library": ("Library", "Procedure"),
    "xomp.api.program": ("Program", "load", "loads"),
    "xomp.backend.guard.runner": ("ProgramStopped",),
    "xomp.dialects": ("fir", "llvm", "omp", "tgt"),
    "xomp.dialects.diagnostics": ("CompileError",),
    "xomp.transforms.kernels.patterns": ("PATTERNS", "KernelPattern"),
    "xomp.analysis.map_tree": ("MapNode", "read_trees"),
    "xomp.driver.pipeline": ("STAGES",),
    "xomp.rewrite": ("Builder", "apply_patterns", "pattern"),
}


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            globals()[name] = value = resolve_name(f"{home}.{name}")
            return value
    raise AttributeError(f"module 'xomp' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
