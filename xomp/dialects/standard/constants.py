"""Constants that keep every bit.

xDSL holds a float in a Python `float`, which cannot carry an `f80`, an `f128` or a signalling
NaN, and it expands `dense<1>` to the size of its array. The reader makes the subclasses here for
those. Use `float_bits` and `dense_bytes` to get the contents of any constant.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from xdsl.dialects.builtin import (
    AnyFloat,
    BytesAttr,
    ComplexType,
    DenseIntOrFPElementsAttr,
    FloatAttr,
    FloatData,
    IntegerType,
)
from xdsl.ir import Attribute
from xdsl.printer import Printer
from xdsl.utils.hints import isa

from xomp.dialects.extend import Unsealed


class FloatFormat(NamedTuple):
    """A binary floating-point format: sign, exponent, then significand."""

    exponent_bits: int
    fraction_bits: int
    stores_leading_bit: bool = False

    @property
    def significand_bits(self) -> int:
        return self.fraction_bits + self.stores_leading_bit

    @property
    def bias(self) -> int:
        return (1 << self.exponent_bits - 1) - 1

    def _pack(self, negative: bool, exponent: int, significand: int) -> int:
        head = negative << self.exponent_bits | exponent
        return head << self.significand_bits | significand & (1 << self.significand_bits) - 1

    def encode(
        self, number: float | str | Fraction, rounded: Callable[[Fraction], int] = round
    ) -> int:
        """The bits for a number or a decimal literal: by default the nearest, with ties to even."""
        sign = number if isinstance(number, Fraction) else math.copysign(1, float(number))
        negative = sign < 0
        one, infinite = 1 << self.fraction_bits, 2 * self.bias + 1
        if isinstance(number, float) and not math.isfinite(number):
            return self._pack(negative, infinite, one | (one >> 1) * math.isnan(number))
        magnitude = abs(Fraction(number))
        if not magnitude:
            return self._pack(negative, 0, 0)
        power = magnitude.numerator.bit_length() - magnitude.denominator.bit_length()
        power = max(power - (magnitude < Fraction(2) ** power), 1 - self.bias)
        unit = -1 if negative else 1
        significand = abs(rounded(unit * magnitude * Fraction(2) ** (self.fraction_bits - power)))
        if significand == 2 * one:
            significand, power = one, power + 1
        if power > self.bias and not rounded(Fraction(3 * unit, 4)):
            # Rounding towards zero stops at the largest number.
            return self._pack(negative, infinite - 1, 2 * one - 1)
        if power > self.bias:
            return self._pack(negative, infinite, one)
        return self._pack(negative, power + self.bias if significand >= one else 0, significand)

    def decode_exactly(self, bits: int) -> Fraction | float:
        """The value of a bit pattern: a `float` only if it is a zero, an infinity or a NaN."""
        one, infinite = 1 << self.fraction_bits, 2 * self.bias + 1
        sign = -1 if bits >> self.significand_bits + self.exponent_bits else 1
        exponent, fraction = bits >> self.significand_bits & infinite, bits & one - 1
        if exponent == infinite:
            return math.copysign(math.nan if fraction else math.inf, sign)
        power = max(exponent, 1) - self.bias - self.fraction_bits
        return sign * (fraction + one * bool(exponent)) * Fraction(2) ** power or sign * 0.0

    def decode(self, bits: int) -> float:
        """The Python `float` nearest to a bit pattern."""
        value = self.decode_exactly(bits)
        try:
            return float(value)
        except OverflowError:
            return math.inf if value > 0 else -math.inf


FLOAT_FORMATS = {
    "f16": FloatFormat(5, 10),
    "bf16": FloatFormat(8, 7),
    "f32": FloatFormat(8, 23),
    "f64": FloatFormat(11, 52),
    "f80": FloatFormat(15, 63, stores_leading_bit=True),
    "f128": FloatFormat(15, 112),
}


def is_wide(type_: Attribute) -> bool:
    """Whether this is a scalar type whose values xDSL cannot pack into bytes."""
    return isinstance(type_, IntegerType | AnyFloat) and type_.bitwidth > 64


class ExactFloatAttr(Unsealed, FloatAttr[AnyFloat]):
    """A float given by its bits; `value` is only the nearest Python `float`."""

    bits: int
    spelling: str
    """Kept because MLIR's tools read wide decimals through a double, but hexadecimals exactly."""

    def __init__(self, bits: int, type_: AnyFloat, spelling: str | None = None) -> None:
        value = FloatData(FLOAT_FORMATS[type_.name].decode(bits))
        spelling = spelling or f"0x{bits:0{type_.bitwidth // 4}X}"
        vars(self).update(value=value, type=type_, bits=bits, spelling=spelling)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ExactFloatAttr):
            return False
        return (self.bits, self.type) == (other.bits, other.type)

    def __hash__(self) -> int:
        return hash(self.bits)

    def print_without_type(self, printer: Printer) -> None:
        printer.print_string(self.spelling)


def float_bits(constant: FloatAttr[Any]) -> int:
    """The exact bit pattern of a float constant of any type."""
    if isinstance(constant, ExactFloatAttr):
        return constant.bits
    if is_wide(constant.type):
        return FLOAT_FORMATS[constant.type.name].encode(constant.value.data)
    return int.from_bytes(constant.type.pack((constant.value.data,)), "little")


def float_from_bits(bits: int, type_: AnyFloat) -> FloatAttr[Any]:
    """The constant with a bit pattern: xDSL's own attribute where that can hold it."""
    exact = ExactFloatAttr(bits, type_)
    if is_wide(type_):
        return exact
    (plain,) = FloatAttr.unpack(type_, bits.to_bytes(type_.compile_time_size, "little"), 1)
    return plain if float_bits(plain) == bits else exact


def scalar_of(element_type: Attribute) -> tuple[Any, int]:
    """The scalar type of a dense element, and how many scalars make one element."""
    return (element_type.element_type, 2) if isa(element_type, ComplexType) else (element_type, 1)


def scalar_size(scalar: Any) -> int:
    """The bytes that a scalar takes in an array: a power of two, so 16 for an `f80`."""
    if is_wide(scalar):
        return 1 << ((scalar.bitwidth - 1) // 8).bit_length()
    return scalar.compile_time_size


class ExactElementsAttr(Unsealed, DenseIntOrFPElementsAttr[Any]):
    """Dense elements held as a `pattern` of bytes that occurs `repeats` times."""

    pattern: bytes
    repeats: int
    spelling: str

    def __init__(self, type_: Attribute, pattern: bytes, repeats: int, spelling: str) -> None:
        vars(self).update(type=type_, pattern=pattern, repeats=repeats, spelling=spelling)

    def __getattr__(self, name: str) -> BytesAttr:
        if name != "data":
            raise AttributeError(name)
        return BytesAttr(self.pattern * self.repeats)

    @property
    def parameters(self) -> tuple[Attribute, ...]:
        return self.type, BytesAttr(self.pattern)

    def __len__(self) -> int:
        return math.prod(self.type.get_shape())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ExactElementsAttr) and self.parameters == other.parameters

    def __hash__(self) -> int:
        return hash(self.pattern)

    def print_without_type(self, printer: Printer) -> None:
        printer.print_string(f"dense<{self.spelling}>")


def dense_bytes(constant: DenseIntOrFPElementsAttr[Any]) -> tuple[bytes, int]:
    """The memory image of dense elements, as `(pattern, repeats)`. A large splat is one element."""
    if isinstance(constant, ExactElementsAttr):
        return constant.pattern, constant.repeats
    return constant.data.data, 1
