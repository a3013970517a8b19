"""Floating-point formats that Python lacks. Each operation is done exactly, then rounded once."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from xomp.dialects.standard.constants import FLOAT_FORMATS, FloatFormat
from xomp.interpreter.native import rounding
from xomp.interpreter.native.libraries import LIBM

_FE_DIVBYZERO = 0x4

Exact = Fraction | float
"""A float stands for what a fraction cannot: a signed zero, an infinity or a NaN."""


class SoftFloat:
    """Converts between numbers and the signed integers of their bits."""

    def __init__(self, format: FloatFormat) -> None:
        self._format = format
        self.bits = 1 + format.exponent_bits + format.significand_bits

    def decode(self, bits: int) -> Exact:
        return self._format.decode_exactly(bits % (1 << self.bits))

    def encode(self, value: Exact | int) -> int:
        number = value if isinstance(value, float) else Fraction(value)
        bits = self._format.encode(number, rounding.current())
        return bits - (bits >> (self.bits - 1) << self.bits)

    def classify(self, bits: int) -> int:
        """0 and 1 are signalling and quiet NaNs; 2 to 9 go from negative to positive infinity."""
        value = self.decode(bits)
        if value != value:
            return bits >> (self._format.fraction_bits - 1) & 1
        smallest_normal = Fraction(2) ** (1 - self._format.bias)
        rank = (value != 0) + (abs(value) >= smallest_normal) + (abs(value) == math.inf)
        return 5 - rank if bits < 0 else 6 + rank

    def apply(self, operation: Callable[[Any, Any], Any], left: int, right: int) -> int:
        """Adds, subtracts, multiplies or divides."""
        operands = [self.decode(left), self.decode(right)]
        special = [value for value in operands if isinstance(value, float)]
        if special == [0.0] and operation in (operator.add, operator.sub):
            operands = [Fraction(value) for value in operands]
        elif special:
            # Beside a zero, an infinity or a NaN, only a number's sign matters.
            operands = [v if isinstance(v, float) else float((v > 0) - (v < 0)) for v in operands]
        return self.encode(operation(*operands))


def divide(dividend: Any, divisor: Any) -> Any:
    """IEEE division, which has an answer where Python has an exception."""
    if divisor:
        return dividend / divisor
    if dividend and math.isfinite(dividend):
        LIBM.feraiseexcept(_FE_DIVBYZERO)
    return dividend * math.copysign(math.inf, divisor)


FORMATS = {name: SoftFloat(format) for name, format in FLOAT_FORMATS.items()}
