"""The descriptor (`CFI_cdesc_t`) that a `!fir.box` is in memory, as Flang 22 lays it out.

    { base_addr, elem_len, version, rank, type, attribute, extra, dims[rank], addendum }

Each dimension is a lower bound, an extent and a stride in bytes. Derived and polymorphic types
have the addendum: the address of the runtime's description of the type, and one length parameter.
"""

from enum import IntEnum
from functools import cache

from xdsl.dialects.builtin import (
    AnyFloat,
    ComplexType,
    IndexType,
    IntegerType,
    Signedness,
    i8,
    i32,
    i64,
)
from xdsl.dialects.llvm import LLVMArrayType, LLVMPointerType, LLVMStructType
from xdsl.ir import Attribute
from xdsl.utils.hints import isa

from xomp.dialects import fir

VERSION = 20240719
MAX_RANK = 15


class Field(IntEnum):
    """The fields before the dimensions, by their index in the struct."""

    BASE_ADDR, ELEM_LEN, VERSION, RANK, TYPE, ATTRIBUTE, EXTRA = range(7)

    @property
    def type(self) -> Attribute:
        return _HEADER[self][0]

    @property
    def offset(self) -> int:
        return _HEADER[self][1]


class Dim(IntEnum):
    """The three `i64` of a dimension."""

    LOWER_BOUND, EXTENT, STRIDE = range(3)


class Kind(IntEnum):
    """The values of `Field.ATTRIBUTE`."""

    OTHER, POINTER, ALLOCATABLE = range(3)


_POINTER = LLVMPointerType()
_HEADER = ((_POINTER, 0), (i64, 8), (i32, 16), (i8, 20), (i8, 21), (i8, 22), (i8, 23))
HEADER_SIZE = 24
DIM_SIZE = 24
ADDENDUM_SIZE = 16
HAS_ADDENDUM = 1
"""The bit of `Field.EXTRA`. The bits above it choose an allocator."""

BINDING_SIZE = 32
"""A type's description starts with the address of its bindings; each starts with its code."""


def dim_offset(dimension: int, part: Dim) -> int:
    return HEADER_SIZE + DIM_SIZE * dimension + 8 * part


def addendum_offset(rank: int) -> int:
    return HEADER_SIZE + DIM_SIZE * rank


def size(rank: int, addendum: bool) -> int:
    return addendum_offset(rank) + ADDENDUM_SIZE * addendum


@cache
def struct_type(rank: int, addendum: bool) -> LLVMStructType:
    fields = [field.type for field in Field]
    if rank:
        fields.append(LLVMArrayType(rank, LLVMArrayType(len(Dim), i64)))
    if addendum:
        fields += [_POINTER, LLVMArrayType(1, i64)]
    return LLVMStructType.from_type_list(fields)


# The `CFI_type_` codes of `ISO_Fortran_binding.h`.
OTHER_CODE, C_PTR_CODE, STRUCT_CODE = -1, 41, 42
_SIGNED_CODES = {8: 7, 16: 8, 32: 9, 64: 10, 128: 11}
_UNSIGNED_CODES = {8: 45, 16: 46, 32: 47, 64: 48, 128: 49}
_LOGICAL_CODES = {1: 39, 2: 13, 4: 14, 8: 15}
_CHARACTER_CODES = {1: 40, 2: 43, 4: 44}
_REAL_CODES = {"f16": 25, "bf16": 26, "f32": 27, "f64": 28, "f80": 29, "f128": 31}
_REAL_TO_COMPLEX = 7


def type_code(element: Attribute) -> int:
    """The value of `Field.TYPE` for a scalar type."""
    match element:
        case IntegerType():
            unsigned = element.signedness.data is Signedness.UNSIGNED
            return (_UNSIGNED_CODES if unsigned else _SIGNED_CODES).get(
                element.bitwidth, OTHER_CODE
            )
        case IndexType():
            return _SIGNED_CODES[64]
        case fir.IntegerType():
            return _SIGNED_CODES.get(8 * element.kind, OTHER_CODE)
        case fir.UnsignedType():
            return _UNSIGNED_CODES.get(8 * element.kind, OTHER_CODE)
        case fir.LogicalType():
            return _LOGICAL_CODES.get(element.kind, OTHER_CODE)
        case fir.CharacterType():
            return _CHARACTER_CODES.get(element.kind, OTHER_CODE)
        case fir.RecordType():
            return STRUCT_CODE
        case _ if isa(element, ComplexType):
            return type_code(element.element_type) + _REAL_TO_COMPLEX
        case _ if isinstance(element, AnyFloat):
            return _REAL_CODES.get(element.name, OTHER_CODE)
        case _:
            return C_PTR_CODE if isinstance(element, fir.AnyReference) else OTHER_CODE
