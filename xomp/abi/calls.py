"""How arguments and results are passed: Flang's conventions on top of the x86-64 System V ABI.

LLVM places scalars, but leaves aggregates to the front end. One of up to 16 bytes travels in
pieces of eight, each in an integer or a floating-point register by what it holds; any other goes
through memory. Flang adds two rules of its own: the lengths of strings follow all other
arguments, and the caller provides the memory for an array, box or derived-type result.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from xdsl.dialects.builtin import (
    AnyFloat,
    ComplexType,
    Float80Type,
    IntegerAttr,
    IntegerType,
    Signedness,
    TupleType,
    UnitAttr,
    f32,
    f64,
    i64,
)
from xdsl.ir import Attribute

from xomp.abi.layout import (
    BOXCHAR,
    align_of,
    field_offset,
    is_integer,
    llvm_type,
    ptr,
    size_of,
    storage_type,
)
from xomp.dialects import fir, llvm

_INTEGER_REGISTERS, _FLOAT_REGISTERS = 6, 8
_C_POINTERS = ("T__builtin_c_ptr", "T__builtin_c_funptr")

HOST_ONLY = "xomp.host_only"
"""On a call that no device reaches, so that a device needs no version of its callee."""


class Way(Enum):
    DIRECT = auto()
    PIECES = auto()
    MEMORY = auto()
    """By address; a result's address is an extra first argument."""
    WITH_LENGTH = auto()
    """An address in place, and a length at the end."""


@dataclass(frozen=True)
class Passing:
    way: Way
    types: tuple[Attribute, ...]
    """The `llvm` parameters that stand in the argument's place."""
    attributes: Mapping[str, Attribute] = field(default_factory=dict[str, Attribute])


def _scalars(type: Attribute, offset: int = 0) -> Iterator[tuple[int, Attribute]]:
    if isinstance(type, llvm.LLVMStructType):
        for index, member in enumerate(type.types):
            yield from _scalars(member, offset + field_offset(type, index))
    elif isinstance(type, llvm.LLVMArrayType):
        for index in range(type.size.data if size_of(type) else 0):
            yield from _scalars(type.type, offset + index * size_of(type.type))
    else:
        yield offset, type


def _pieces(type: Attribute) -> tuple[Attribute, ...] | None:
    """The registers' worth of an aggregate, or None if it is too large for them."""
    if (size := size_of(type)) > 16:
        return None
    scalars = list(_scalars(storage_type(type)))
    if len(scalars) == 1:
        return (scalars[0][1],)
    pieces: list[Attribute] = []
    for start in range(0, size, 8):
        length = min(size - start, 8)
        if all(isinstance(held, AnyFloat) for at, held in scalars if start <= at < start + 8):
            pieces.append(f32 if length <= 4 else f64)
        else:
            pieces.append(IntegerType(8 << (length - 1).bit_length()))
    return tuple(pieces)


def _is_aggregate(type: Attribute) -> bool:
    return isinstance(type, fir.RecordType | fir.CharacterType | ComplexType)


def _has_length(type: Attribute) -> bool:
    """A string, or a dummy function that returns one."""
    if isinstance(type, TupleType) and storage_type(type) == BOXCHAR:
        return isinstance(type.types.data[0], fir.BoxProcType)
    return isinstance(type, fir.BoxCharType)


def _direct(type: Attribute) -> Passing:
    """The caller widens an integer of less than 32 bits."""
    passed = llvm_type(type)
    if not (is_integer(passed) and passed.bitwidth < 32):
        return Passing(Way.DIRECT, (passed,))
    return Passing(Way.DIRECT, (passed,), {_EXTENSIONS[is_unsigned(type)]: UnitAttr()})


_EXTENSIONS = ("llvm.signext", "llvm.zeroext")


def is_unsigned(type: Attribute) -> bool:
    """Whether an integer of this type is widened with zeros."""
    if is_integer(type):
        return type.signedness.data is Signedness.UNSIGNED or type.bitwidth == 1
    return isinstance(type, fir.UnsignedType | fir.LogicalType)


def _in_memory(attribute: str, type: Attribute) -> Passing:
    alignment = IntegerAttr(max(align_of(type), 8 if attribute == "llvm.byval" else 1), 64)
    return Passing(Way.MEMORY, (ptr,), {attribute: storage_type(type), "llvm.align": alignment})


def _result(types: Sequence[Attribute], bind_c: bool) -> Passing:
    if len(types) != 1:
        together = (llvm.struct_type([llvm_type(type) for type in types]),) if types else ()
        return Passing(Way.DIRECT, together)
    type = types[0]
    is_fortran_record = isinstance(type, fir.RecordType) and not (
        bind_c or type.type_name.endswith(_C_POINTERS)
    )
    if is_fortran_record or isinstance(type, fir.SequenceType | fir.BaseBoxType):
        return Passing(Way.MEMORY, (ptr,))
    if not _is_aggregate(type) or type == ComplexType(Float80Type()):
        return _direct(type)
    pieces = _pieces(type)
    return _in_memory("llvm.sret", type) if pieces is None else Passing(Way.PIECES, pieces)


def _registers(types: Sequence[Attribute]) -> tuple[int, int]:
    """How many integer and floating-point registers these scalars take."""
    floats = [type for type in types if isinstance(type, AnyFloat)]
    integers = sum(-(-size_of(type) // 8) for type in types if type not in floats)
    return integers, sum(not isinstance(type, Float80Type) for type in floats)


def _aggregate(type: Attribute, free_integers: int, free_floats: int) -> Passing:
    """An argument is never split between registers and the stack."""
    if (pieces := _pieces(type)) is not None:
        integers, floats = _registers(pieces)
        if integers <= free_integers and floats <= free_floats:
            return Passing(Way.PIECES, pieces)
    return _in_memory("llvm.byval", type)


class Convention:
    """The `llvm` signature for a FIR one, and how each value gets across."""

    def __init__(
        self, inputs: Sequence[Attribute], outputs: Sequence[Attribute], bind_c: bool = False
    ) -> None:
        self.result = _result(outputs, bind_c)
        self.arguments: list[Passing] = []
        hidden = [self.result] if self.result.way is Way.MEMORY else []
        integers, floats = _INTEGER_REGISTERS - len(hidden), _FLOAT_REGISTERS
        for type in inputs:
            passing = Passing(Way.WITH_LENGTH, (ptr,)) if _has_length(type) else _direct(type)
            if _is_aggregate(type):
                passing = _aggregate(type, max(integers, 0), max(floats, 0))
            if passing.way is not Way.MEMORY:
                needs = _registers(passing.types)
                integers, floats = integers - needs[0], floats - needs[1]
            self.arguments.append(passing)

        self.length_count = sum(passing.way is Way.WITH_LENGTH for passing in self.arguments)
        parameters = [*hidden, *self.arguments, *[_direct(i64)] * self.length_count]
        self.parameter_attributes = [p.attributes for p in parameters for _ in p.types]
        self.result_attributes: Mapping[str, Attribute] = {} if hidden else self.result.attributes
        returned = () if hidden else self.result.types
        self.signature = llvm.LLVMFunctionType(
            [type for passing in parameters for type in passing.types],
            llvm.struct_type(returned) if len(returned) > 1 else next(iter(returned), None),
        )
