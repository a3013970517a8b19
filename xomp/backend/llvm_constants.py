"""Constants in LLVM text, and initialiser regions evaluated to constants.

MLIR builds a global's value with ordinary ops, where LLVM wants one literal. LLVM also has no way
to say "this value, a million times", so a large array that is nearly uniform is spelled as zeros,
with a list of `Fill`s for start-up code to carry out.
"""

import math
import operator
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, cast

from xdsl.dialects.builtin import (
    AnyFloat,
    ArrayAttr,
    BytesAttr,
    DenseIntOrFPElementsAttr,
    FloatAttr,
    IntegerAttr,
    IntegerType,
    StringAttr,
    VectorType,
)
from xdsl.ir import Attribute, Operation
from xdsl.utils.hints import isa

from xomp.backend.llvm_properties import integers, symbol
from xomp.backend.llvm_types import Types, Untranslatable, quoted, struct_brackets
from xomp.dialects import llvm
from xomp.dialects.standard.constants import (
    FLOAT_FORMATS,
    dense_bytes,
    float_bits,
    scalar_of,
    scalar_size,
)

ZERO = "zeroinitializer"
_LARGE_ARRAY = 1 << 12
_LONG_ROW = 64
_PLAIN_NUMBERS = {
    "i32": ("i", "%d"),
    "i64": ("q", "%d"),
    "float": ("f", "%.16e"),
    "double": ("d", "%.16e"),
}
"""For each type: its code in `struct`, and a spelling that LLVM reads back exactly."""


@dataclass(frozen=True)
class Splat:
    """The same little-endian bytes in every element of an array."""

    element: bytes


@dataclass(frozen=True)
class Inserted:
    """An aggregate with one part replaced. A chain of these costs nothing until it is spelled."""

    base: "Constant"
    position: Sequence[int]
    part: "Constant"


Constant = str | int | bytes | Splat | Inserted | tuple["Constant", ...]
"""`str` is LLVM's spelling, without the type; `bytes` are divided evenly among the elements."""


@dataclass(frozen=True)
class Fill:
    """Copies of one value, to be stored side by side from a position in a global."""

    position: tuple[int, ...]
    count: int
    type: Attribute
    value: str


def _float_bytes(bits: int, type: AnyFloat) -> bytes:
    return bits.to_bytes(type.bitwidth // 8, "little")


def _from_dense(value: DenseIntOrFPElementsAttr[Any]) -> Constant:
    data, _ = dense_bytes(value)
    scalar, parts = scalar_of(value.get_element_type())
    first = data[: scalar_size(scalar) * parts]
    return Splat(first) if data.count(first) * len(first) == len(data) else data


_ATTRIBUTES: dict[str, Callable[[Any], Constant]] = {
    IntegerAttr.name: lambda integer: integer.value.data,
    FloatAttr.name: lambda real: _float_bytes(float_bits(real), real.type),
    StringAttr.name: lambda text: text.data.encode(errors="surrogateescape"),
    BytesAttr.name: lambda raw: raw.data,
    DenseIntOrFPElementsAttr.name: _from_dense,
    ArrayAttr.name: lambda parts: tuple(map(from_attribute, parts)),
}


def from_attribute(value: Attribute) -> Constant:
    if value.name not in _ATTRIBUTES:
        raise Untranslatable(f"the constant {value}")
    return _ATTRIBUTES[value.name](value)


LITERALS: dict[str, Callable[[Operation], Constant]] = {
    "llvm.mlir.constant": lambda op: from_attribute(op.properties["value"]),
    "llvm.mlir.addressof": lambda op: symbol(op.properties["global_name"]),
    "llvm.mlir.zero": lambda op: ZERO,
    "llvm.mlir.undef": lambda op: "undef",
    "llvm.mlir.poison": lambda op: "poison",
}
"""The ops that are no instructions in LLVM: their uses spell the value itself."""


def _count(type: Attribute) -> int:
    """How many parts a type has; none for a scalar."""
    if isinstance(type, llvm.LLVMArrayType):
        return type.size.data
    if isinstance(type, llvm.LLVMStructType):
        return len(type.types)
    return cast("VectorType[Attribute]", type).element_count() if type.name == "vector" else 0


def _part_type(type: Attribute, index: int) -> Attribute:
    if not 0 <= index < _count(type):
        raise Untranslatable(f"position {index} in a constant of type {type}")
    if isinstance(type, llvm.LLVMStructType):
        return type.types.data[index]
    if isinstance(type, llvm.LLVMArrayType):
        return type.type
    return cast("VectorType[Attribute]", type).element_type


def _part(whole: Constant, type: Attribute, index: int) -> Constant:
    match whole:
        case Inserted():
            base, parts = _flatten(whole, type)
            return parts[index] if index in parts else _part(base, type, index)
        case Splat() if isinstance(type, llvm.LLVMStructType):
            return _part(whole.element, type, index)
        case Splat() | "zeroinitializer" | "undef" | "poison":
            return whole
        case bytes() if len(whole) % _count(type) == 0:
            size = len(whole) // _count(type)
            return whole[index * size : (index + 1) * size]
        case tuple() if len(whole) == _count(type):
            return whole[index]
        case _:
            raise Untranslatable(f"a constant that does not fit its type, {type},")


def _flatten(whole: Constant, type: Attribute) -> tuple[Constant, dict[int, Constant]]:
    """What a chain of insertions starts from, and the parts that it changes."""
    chain: list[Inserted] = []
    while isinstance(whole, Inserted):
        chain.append(whole)
        whole = whole.base
    parts: dict[int, Constant] = {}
    for step in reversed(chain):
        index, *deeper = step.position
        _part_type(type, index)
        old = parts[index] if index in parts else _part(whole, type, index)
        parts[index] = Inserted(old, deeper, step.part) if deeper else step.part
    return whole, parts


class Speller:
    """Spells constants. If it is given a list, large arrays go there as `Fill`s."""

    def __init__(self, types: Types, fills: list[Fill] | None = None) -> None:
        self.types, self.fills = types, fills

    def spell(self, value: Constant, type: Attribute, at: tuple[int, ...] = ()) -> str:
        if isinstance(value, str):
            return value
        data = value.element if isinstance(value, Splat) else value
        if type.name == IntegerType.name or type.name in FLOAT_FORMATS:
            return self._number(data, cast("IntegerType | AnyFloat", type))
        if isinstance(data, bytes) and not data.strip(b"\0"):
            return ZERO
        if isinstance(value, bytes) and self.types(type) == f"[{len(value)} x i8]":
            return f"c{quoted(value)}"
        if isinstance(value, bytes) and (table := self._table(value, type)):
            return table
        if isinstance(value, int) or (_count(type) == 0 and value != ()):
            raise Untranslatable(f"a constant that does not fit its type, {type},")
        base, parts = _flatten(value, type)
        if self._defer(base, parts, type, at):
            return ZERO
        types = [_part_type(type, index) for index in range(_count(type))]
        spelled = [
            self.spell(parts[i] if i in parts else _part(base, type, i), part_type, (*at, i))
            for i, part_type in enumerate(types)
        ]
        # Only a literal zero is placed in .bss, and an undefined part may as well be zero.
        spelled = [ZERO if text == "undef" else text for text in spelled]
        if all(text == ZERO for text in spelled):
            return ZERO
        body = ", ".join(f"{self.types(t)} {text}" for t, text in zip(types, spelled, strict=True))
        if isinstance(type, llvm.LLVMStructType):
            return struct_brackets(type, body)
        return f"[{body}]" if isinstance(type, llvm.LLVMArrayType) else f"<{body}>"

    def _table(self, data: bytes, type: Attribute) -> str | None:
        """A long row of ordinary numbers, all at once."""
        if not isinstance(type, llvm.LLVMArrayType) or _count(type) < _LONG_ROW:
            return None
        element = self.types(type.type)
        code, style = _PLAIN_NUMBERS.get(element, ("", ""))
        if not code or len(data) != struct.calcsize(layout := f"<{_count(type)}{code}"):
            return None
        numbers = struct.unpack(layout, data)
        if not all(map(math.isfinite, numbers)):
            return None
        return f"[{', '.join([f'{element} {style}'] * len(numbers)) % numbers}]"

    def _defer(
        self, base: Constant, parts: dict[int, Constant], type: Attribute, at: tuple[int, ...]
    ) -> bool:
        """Turn an array into fills, if it is large and few of its elements differ."""
        if self.fills is None or not isinstance(base, Splat | str):
            return False
        element, count = type, 1
        while isinstance(element, llvm.LLVMArrayType):
            element, count = element.type, count * element.size.data
        if count < _LARGE_ARRAY * (len(parts) + 1):
            return False
        literal = Speller(self.types).spell
        if isinstance(base, Splat):
            self.fills.append(Fill(at, count, element, literal(base, element)))
        for index, part in parts.items():
            part_type = _part_type(type, index)
            self.fills.append(Fill((*at, index), 1, part_type, literal(part, part_type)))
        return True

    def _number(self, value: Constant, type: IntegerType | AnyFloat) -> str:
        width = type.bitwidth
        if isinstance(value, bytes) and len(value) in (type.size, scalar_size(type)):
            bits = int.from_bytes(value, "little") % (1 << width)
        elif isinstance(value, int) and isinstance(type, IntegerType):
            bits = value % (1 << width)
        else:
            raise Untranslatable(f"a constant that does not fit its type, {type},")
        if isinstance(type, IntegerType):
            return str(_signed(bits, width) if width > 1 else bits)
        if width in (32, 64):
            (number,) = type.unpack(bits.to_bytes(width // 8, "little"), 1)
            if math.isfinite(number):
                return repr(number) if "." in repr(number) else f"{number:.17e}"
        return f"bitcast (i{width} {bits} to {self.types(type)})"


def _signed(value: int, width: int) -> int:
    half = 1 << width - 1
    return (value + half) % (2 * half) - half


# Integers arrive here as signed numbers; a cast also receives the width of its operand.
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "llvm.add": int.__add__,
    "llvm.sub": int.__sub__,
    "llvm.mul": int.__mul__,
    "llvm.and": int.__and__,
    "llvm.or": int.__or__,
    "llvm.xor": int.__xor__,
    "llvm.shl": lambda value, by: value << by % 256,
    "llvm.ashr": lambda value, by: value >> by % 256,
}
_INTEGER_CASTS: dict[str, Callable[[int, int], int]] = {
    "llvm.sext": lambda value, width: value,
    "llvm.trunc": lambda value, width: value,
    "llvm.zext": lambda value, width: value % (1 << width),
}
_FLOAT_CASTS = ("llvm.fpext", "llvm.fptrunc", "llvm.sitofp")
_COMPARISONS = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)
_SYMBOLIC_CASTS = ("ptrtoint", "inttoptr", "bitcast", "addrspacecast", "trunc")


def evaluate(op: Operation, operands: Sequence[Constant], types: Types) -> Constant:
    """The result of one op of an initialiser region."""
    if op.name in LITERALS:
        return LITERALS[op.name](op)
    if op.name == "llvm.insertvalue":
        return Inserted(operands[0], integers(op.properties["position"]), operands[1])
    if op.name == "llvm.extractvalue":
        value, type = operands[0], op.operands[0].type
        for index in integers(op.properties["position"]):
            type, value = _part_type(type, index), _part(value, type, index)
        return value
    if op.results and (number := _fold(op, operands)) is not None:
        return number

    # What is left depends on an address, which only the linker knows.
    opcode, spell = op.name.removeprefix("llvm."), Speller(types).spell
    typed = [f"{types(t)} {spell(v, t)}" for v, t in zip(operands, op.operand_types, strict=True)]
    if opcode == "getelementptr":
        return f"getelementptr ({gep_arguments(op, typed, types)})"
    if opcode in _SYMBOLIC_CASTS:
        return f"{opcode} ({typed[0]} to {types(op.results[0].type)})"
    if opcode in ("add", "sub"):
        return f"{opcode} ({', '.join(typed)})"
    raise Untranslatable(f"'{op.name}' of these operands in the initialiser of a global")


def _fold(op: Operation, operands: Sequence[Constant]) -> Constant | None:
    numbers = [_as_number(v, t) for v, t in zip(operands, op.operand_types, strict=True)]
    result = op.results[0].type
    match numbers, op.operand_types:
        case [int(left), int(right)], _ if op.name in _ARITHMETIC:
            return _ARITHMETIC[op.name](left, right)
        case [int(value)], [IntegerType(bitwidth=width)] if op.name in _INTEGER_CASTS:
            return _INTEGER_CASTS[op.name](value, width)
        case [int(left), int(right)], _ if op.name == "llvm.icmp":
            (predicate,) = integers(op.properties["predicate"])
            return int(_COMPARISONS[predicate](left, right)) if predicate < 6 else None
        case [int(condition), _, _], _ if op.name == "llvm.select":
            return operands[1 if condition else 2]
        case [int(value) | float(value)], _ if op.name in _FLOAT_CASTS and isa(result, AnyFloat):
            # A whole number goes as text, which is exact beyond 53 bits too.
            exact = str(value) if isinstance(value, int) else value
            return _float_bytes(FLOAT_FORMATS[result.name].encode(exact), result)
        case _:
            return None


def _as_number(value: Constant, type: Attribute) -> int | float | None:
    if isinstance(type, IntegerType) and (isinstance(value, int) or value == ZERO):
        return _signed(value, type.bitwidth) if isinstance(value, int) else 0
    if isinstance(type, AnyFloat) and type.bitwidth <= 64 and isinstance(value, bytes):
        return type.unpack(value, 1)[0]
    return None


def gep_arguments(op: Operation, typed_operands: Sequence[str], types: Types) -> str:
    """The element type, the base and the indices, of which MLIR stores the constant ones apart."""
    operands = iter(typed_operands)
    words = [types(op.properties["elem_type"]), next(operands)]
    indices = integers(op.properties["rawConstantIndices"])
    if indices.count(llvm.GEP_USE_SSA_VAL) != len(typed_operands) - 1:
        raise Untranslatable("an 'llvm.getelementptr' whose indices and operands disagree")
    words += [next(operands) if i == llvm.GEP_USE_SSA_VAL else f"i32 {i}" for i in indices]
    return ", ".join(words)
