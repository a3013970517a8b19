"""How a value of each type is held in Python, and how it is read from and written to bytes.

| Type                   | Held as                                   |
| ---------------------- | ----------------------------------------- |
| integer, pointer       | `int`, signed; `i1` is 0 or 1             |
| f32, f64               | `float`, rounded to its type              |
| f16, bf16, f80, f128   | the `int` of its bits, for `softfloat`    |
| struct, array, vector  | `bytes`, as it is laid out in memory      |
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from xdsl.dialects.builtin import IndexType, IntegerType, VectorType
from xdsl.dialects.llvm import LLVMArrayType, LLVMPointerType, LLVMStructType
from xdsl.ir import Attribute
from xdsl.utils.hints import isa

from xomp.abi.layout import field_offset, size_of
from xomp.dialects.diagnostics import unsupported
from xomp.interpreter.sites import running_place
from xomp.interpreter.translate.softfloat import FORMATS, SoftFloat

_INTEGER_FORMATS = {1: "?", 8: "b", 16: "h", 32: "i", 64: "q"}
_FLOAT_FORMATS = {"f32": "f", "f64": "d"}


def wrap(value: int, bits: int) -> int:
    """The signed integer with these low bits."""
    if bits == 1:
        return value & 1
    half = 1 << (bits - 1)
    return ((value + half) & (2 * half - 1)) - half


class Shape:
    get: Callable[[Any, int], tuple[Any]]
    """(buffer, offset) gives a tuple of one value, as `struct` does."""
    put: Callable[[Any, int, Any], None]
    pack: Callable[[Any], bytes]

    def __init__(self, type: Attribute) -> None:
        self.type = type
        self.soft: SoftFloat | None = None
        self.is_float = type.name in FORMATS
        self.is_aggregate = isinstance(type, LLVMStructType | LLVMArrayType | VectorType)
        self.stride = size_of(type)
        """The distance between two of them in an array."""
        if self.is_aggregate:
            self.bits, self.format = 8 * self.stride, f"{self.stride}s"
        elif self.is_float:
            self.bits, self.format = FORMATS[type.name].bits, _FLOAT_FORMATS.get(type.name, "")
            self.soft = None if self.format else FORMATS[type.name]
        elif isinstance(type, LLVMPointerType | IndexType):
            self.bits, self.format = 64, "q"
        elif isa(type, IntegerType) and type.bitwidth:
            self.bits, self.format = type.bitwidth, _INTEGER_FORMATS.get(type.bitwidth, "")
        else:
            raise unsupported(f"the type {type} in the interpreter", running_place())
        self.size = (self.bits + 7) // 8
        """The bytes that a load or a store touches."""
        if self.format:
            layout = struct.Struct(f"<{self.format}")
            self.get, self.put, self.pack = layout.unpack_from, layout.pack_into, layout.pack
        else:
            self.get, self.put, self.pack = self._get_wide, self._put_wide, self._pack_wide

    def _get_wide(self, buffer: Any, offset: int) -> tuple[int]:
        return (wrap(int.from_bytes(buffer[offset : offset + self.size], "little"), self.bits),)

    def _put_wide(self, buffer: Any, offset: int, value: int) -> None:
        buffer[offset : offset + self.size] = self._pack_wide(value)

    def _pack_wide(self, value: int) -> bytes:
        return value.to_bytes(self.size, "little", signed=True)

    @property
    def zero(self) -> Any:
        return self.get(bytes(self.size), 0)[0]

    @cached_property
    def members(self) -> list[tuple[int, Shape]]:
        """The offset and shape of each field of a struct."""
        assert isinstance(self.type, LLVMStructType)
        return [(field_offset(self.type, i), shape_of(t)) for i, t in enumerate(self.type.types)]

    @cached_property
    def element(self) -> Shape:
        type = self.type
        if isa(type, VectorType):
            return shape_of(type.element_type)
        assert isinstance(type, LLVMArrayType)
        return shape_of(type.type)

    def member(self, position: Iterable[int]) -> tuple[int, Shape]:
        """The offset and shape of a nested field or element."""
        total, shape = 0, self
        for index in position:
            if isinstance(shape.type, LLVMStructType):
                offset, shape = shape.members[index]
            else:
                offset, shape = index * shape.element.stride, shape.element
            total += offset
        return total, shape

    def fields(self, data: bytes) -> list[Any]:
        return [shape.get(data, offset)[0] for offset, shape in self.members]


_recent: dict[int, Shape] = {}


def shape_of(type: Attribute) -> Shape:
    """Remembered by identity, since hashing a nested type is slow. A shape keeps its type alive."""
    shape = _recent.get(id(type))
    if shape is None:
        if len(_recent) > 1 << 16:
            _recent.clear()
        shape = _recent[id(type)] = Shape(type)
    return shape
