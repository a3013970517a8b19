"""The processor's rounding mode, which Python's own arithmetic follows. Each greenlet has one."""

import math
from collections.abc import Callable, Generator
from contextlib import contextmanager
from fractions import Fraction

from xomp.interpreter.native.libraries import LIBM

_MODES: dict[int, Callable[[Fraction], int]] = {
    0xC00: math.trunc,
    0x000: round,
    0x800: math.ceil,
    0x400: math.floor,
}
"""<fenv.h>'s value for each of LLVM's modes, in LLVM's order, and how that mode rounds."""
_NUMBERS = tuple(_MODES)
_NEAREST = 1


def get_mode() -> int:
    return _NUMBERS.index(LIBM.fegetround())


def set_mode(mode: int) -> None:
    LIBM.fesetround(_NUMBERS[mode % len(_NUMBERS)])


def current() -> Callable[[Fraction], int]:
    return _MODES[LIBM.fegetround()]


@contextmanager
def to_nearest() -> Generator[None]:
    """For the interpreter's own work: in another mode, Python misreads a literal such as 0.1."""
    mode = get_mode()
    set_mode(_NEAREST)
    try:
        yield
    finally:
        set_mode(mode)
