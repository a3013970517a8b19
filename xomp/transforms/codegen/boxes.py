"""The values of `!fir.box`: descriptors, of which usually only a few fields are wanted.

A box is the address of a descriptor that never changes, so `fir.load` must copy one and
`fir.embox` must build one. Both are put off until the address is really needed, as for a call.
Until then the fields are plain values, which LLVM can keep in registers.
"""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from xdsl.dialects.builtin import i64
from xdsl.ir import Attribute, SSAValue

from xomp.abi import descriptor
from xomp.abi.descriptor import Dim, Field
from xomp.abi.layout import size_of, storage_type
from xomp.abi.names import link_name, type_description_name
from xomp.dialects import fir
from xomp.rewrite import Operand, ptr
from xomp.transforms.codegen.converter import Converter
from xomp.transforms.codegen.emitter import Emitter, Mark
from xomp.transforms.codegen.values import (
    Address,
    Composite,
    Deferred,
    Loaded,
    Part,
    Value,
    Zero,
    emit,
    write,
)

NULL = Zero(ptr)


class Box(Deferred):
    type: Attribute

    @abstractmethod
    def read(self, e: Emitter, offset: int, type: Attribute) -> Value:
        """The field at this offset."""

    def base(self, e: Emitter) -> Value:
        return self.read(e, Field.BASE_ADDR.offset, ptr)

    def number(self, e: Emitter, offset: int, type: Attribute) -> Operand:
        value = self.read(e, offset, type)
        return value.emit(e) if isinstance(value, Deferred) else value

    def field(self, e: Emitter, field: Field) -> Operand:
        return self.number(e, field.offset, field.type)

    def dim(self, e: Emitter, dimension: Operand, part: Dim) -> Operand:
        if isinstance(dimension, int):
            return self.number(e, descriptor.dim_offset(dimension, part), i64)
        offset = e.plus(e.times(dimension, descriptor.DIM_SIZE), descriptor.dim_offset(0, part))
        return e.load(i64, e.offset(self.emit(e), offset, inbounds=True))

    def rank(self, e: Emitter) -> Operand:
        if not fir.is_assumed_rank(self.type):
            return fir.rank_of(self.type)
        return e.resize(self.field(e, Field.RANK), i64)

    def _addendum_offset(self, e: Emitter) -> Operand:
        return e.plus(e.times(self.rank(e), descriptor.DIM_SIZE), descriptor.HEADER_SIZE)

    def description(self, e: Emitter) -> Value:
        """The address of the description of the dynamic type; null for an intrinsic type."""
        if not fir.has_addendum(self.type):
            return NULL
        if isinstance(offset := self._addendum_offset(e), int):
            return self.read(e, offset, ptr)
        return e.load(ptr, e.offset(self.emit(e), offset, inbounds=True))

    def size(self, e: Emitter) -> Operand:
        if not fir.is_assumed_rank(self.type):
            return size_of(self.type)
        flag = e.binary("and", e.resize(self.field(e, Field.EXTRA), i64), descriptor.HAS_ADDENDUM)
        addendum = e.times(flag, descriptor.ADDENDUM_SIZE * fir.has_addendum(self.type))
        return e.plus(self._addendum_offset(e), addendum)


@dataclass(eq=False)
class GivenBox(Box):
    """A descriptor that is already in memory, such as a dummy argument's."""

    address: SSAValue
    type: Attribute

    def read(self, e: Emitter, offset: int, type: Attribute) -> Value:
        return e.load(type, e.offset(self.address, offset, inbounds=True))

    def emit(self, e: Emitter) -> SSAValue:
        return self.address

    def contents(self, e: Emitter) -> SSAValue:
        return e.load(storage_type(self.type), self.address)

    def write(self, e: Emitter, address: SSAValue, facts: Mapping[str, Attribute]) -> None:
        e.copy(address, self.address, self.size(e), "memmove")


class LoadedBox(Loaded, Box):
    """The descriptor that a variable held at a mark."""

    def size(self, e: Emitter) -> Operand:
        return Box.size(self, e)

    def emit(self, e: Emitter) -> SSAValue:
        return self.copy(e)


class Dimension(NamedTuple):
    lower_bound: Operand
    extent: Operand
    stride: Operand


class Element(NamedTuple):
    """What a descriptor says of each element."""

    size: Operand
    code: Operand
    description: Value


@dataclass(eq=False)
class BuiltBox(Box):
    """A new descriptor, as the values of its fields by offset."""

    type: Attribute
    fields: dict[int, Value]
    mark: Mark
    _address: SSAValue | None = None

    def read(self, e: Emitter, offset: int, type: Attribute) -> Value:
        return self.fields.get(offset, Zero(type))

    def emit(self, e: Emitter) -> SSAValue:
        if self._address is None:
            with e.back_at(self.mark):
                self._address = e.alloca(storage_type(self.type))
                self.write(e, self._address, {})
        return self._address

    def write(self, e: Emitter, address: SSAValue, facts: Mapping[str, Attribute]) -> None:
        fields = dict(self.fields)
        types = {field.offset: field.type for field in Field}
        small = [field for field in Field if field >= Field.VERSION]
        if all(isinstance(fields[field.offset], int) for field in small):
            # One store does for the five small fields.
            word = 0
            for field in small:
                number = fields.pop(field.offset)
                assert isinstance(number, int)
                bits = number % (1 << 8 * size_of(field.type))
                word |= bits << 8 * (field.offset - Field.VERSION.offset)
            fields[Field.VERSION.offset], types[Field.VERSION.offset] = word, i64
        for offset, value in sorted(fields.items()):
            target = e.offset(address, offset, inbounds=True)
            write(e, value, types.get(offset, i64), target, **facts)

    def contents(self, e: Emitter) -> SSAValue:
        rank = fir.rank_of(self.type)
        positions: dict[int, tuple[int, ...]] = {field.offset: (int(field),) for field in Field}
        for dimension in range(rank):
            for part in Dim:
                positions[descriptor.dim_offset(dimension, part)] = (len(Field), dimension, part)
        if fir.has_addendum(self.type):
            positions[descriptor.addendum_offset(rank)] = (len(Field) + bool(rank),)
        parts = (Part(position, self.fields[offset]) for offset, position in positions.items())
        return Composite(storage_type(self.type), tuple(parts), self.mark).emit(e)


def kind_of(type: Attribute) -> descriptor.Kind:
    if fir.is_pointer(type):
        return descriptor.Kind.POINTER
    return descriptor.Kind.ALLOCATABLE if fir.is_allocatable(type) else descriptor.Kind.OTHER


def build_box(
    e: Emitter, type: Attribute, base: Value, element: Element, dims: Sequence[Dimension]
) -> BuiltBox:
    has_addendum = fir.has_addendum(type)
    header = {
        Field.BASE_ADDR: base,
        Field.ELEM_LEN: element.size,
        Field.VERSION: descriptor.VERSION,
        Field.RANK: len(dims),
        Field.TYPE: element.code,
        Field.ATTRIBUTE: int(kind_of(type)),
        Field.EXTRA: descriptor.HAS_ADDENDUM * has_addendum,
    }
    fields: dict[int, Value] = {field.offset: value for field, value in header.items()}
    for index, dimension in enumerate(dims):
        fields |= {descriptor.dim_offset(index, part): dimension[part] for part in Dim}
    if has_addendum:
        addendum = descriptor.addendum_offset(len(dims))
        fields |= {addendum: element.description, addendum + size_of(ptr): 0}
    return BuiltBox(type, fields, e.mark())


def as_box(e: Emitter, value: Value, type: Attribute) -> Box:
    return value if isinstance(value, Box) else GivenBox(emit(e, value, ptr), type)


def box_of(c: Converter, old: SSAValue) -> Box:
    return as_box(c, c[old], old.type)


def stored_form(c: Converter, old: SSAValue) -> Value:
    """A value as it goes into memory or an aggregate: for a box, the descriptor itself."""
    if not isinstance(old.type, fir.BaseBoxType):
        return c[old]
    # After a `fir.convert`, the memory may have no room for the addendum that the box came with.
    box = box_of(c, old)
    is_same = storage_type(box.type) == storage_type(old.type)
    return box if is_same else GivenBox(box.emit(c), old.type)


def describe(c: Converter, type: Attribute) -> Value:
    """The address of a derived type's description. The runtime's own types have none."""
    if isinstance(type, fir.RecordType):
        name = type_description_name(type.type_name)
        if name in c.source:
            return Address(link_name(name))
    return NULL
