"""Errors that only the running program can find."""

from xdsl.ir import SSAValue

from xomp.dialects.diagnostics import place_of
from xomp.rewrite import Builder

_STDERR = 2


def fail(b: Builder, message: str, *numbers: SSAValue) -> None:
    """Ends the program with an error at the builder's location."""
    where = b.string(str(place_of(b.location) or "xomp"))
    b.call_runtime("dprintf", _STDERR, b.string(f"%s: error: {message}\n"), where, *numbers)
    b.call_runtime("exit", 1)
