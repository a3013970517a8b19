"""The dialects that xomp defines or completes, each loaded when first used."""

from collections.abc import Callable
from importlib import import_module

from xdsl.context import Context
from xdsl.dialects import get_all_dialects
from xdsl.ir import Dialect


def _lazily(module: str, name: str = "DIALECT") -> Callable[[], Dialect]:
    return lambda: getattr(import_module(f"xomp.dialects.{module}"), name)


DIALECTS: dict[str, Callable[[], Dialect]] = {
    **{name: _lazily(name, name.upper()) for name in ("fir", "llvm", "omp", "tgt")},
    **{
        name: _lazily(f"standard.{name}")
        for name in ("arith", "cf", "complex", "func", "math", "memref", "scf", "vector")
    },
}


def make_context() -> Context:
    """A context with all of xDSL's dialects, and xomp's in the place of their namesakes."""
    context = Context()
    for name, factory in (get_all_dialects() | DIALECTS).items():
        context.register_dialect(name, factory)
    return context
