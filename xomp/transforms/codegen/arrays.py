"""Addresses of elements and components: `fir.array_coor` and `fir.coordinate_of`.

Shapes, shifts and slices emit no code. They only group values, and the op that takes one reads
those values from it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from xdsl.dialects.builtin import TupleType, i8
from xdsl.ir import Attribute, SSAValue

from xomp.abi.descriptor import Dim
from xomp.abi.layout import field_offset, is_complex, size_of, storage_type
from xomp.dialects import fir
from xomp.dialects.diagnostics import CompileError, unsupported
from xomp.rewrite import Operand, ptr
from xomp.transforms.codegen.boxes import Box, box_of
from xomp.transforms.codegen.converter import Converter, Results, rule
from xomp.transforms.codegen.values import emit


class Bounds(NamedTuple):
    lower: Sequence[Operand] | None = None
    extents: Sequence[Operand] | None = None


class Subscript(NamedTuple):
    """`first:last:step`, or the single index `first` if there is no `last`."""

    first: Operand
    last: Operand | None
    step: Operand


@dataclass
class Slice:
    """`a(subscripts)%path(substring)`. The substring is an offset and a length."""

    subscripts: Sequence[Subscript] = ()
    path: Sequence[Operand] = ()
    substring: Sequence[Operand] = ()


def bounds_of(c: Converter, shape: SSAValue | None) -> Bounds:
    match shape and shape.owner:
        case None:
            return Bounds()
        case fir.ShapeOp() as op:
            return Bounds(None, c.indices(op.extents))
        case fir.ShiftOp() as op:
            return Bounds(c.indices(op.origins))
        case fir.ShapeShiftOp() as op:
            return Bounds(c.indices(op.pairs[::2]), c.indices(op.pairs[1::2]))
        case _:
            raise unsupported("a shape that no fir.shape, shift or shape_shift gives", c.location)


def slice_of(c: Converter, slice: SSAValue | None) -> Slice:
    if slice is None:
        return Slice()
    if not isinstance(op := slice.owner, fir.SliceOp):
        raise unsupported("a slice that no fir.slice gives", c.location)
    subscripts = [
        Subscript(c.as_index(first), None, 1)
        if isinstance(last.owner, fir.UndefOp)
        else Subscript(c.as_index(first), c.as_index(last), c.as_index(step))
        for first, last, step in zip(*(op.triples[start::3] for start in range(3)), strict=True)
    ]
    return Slice(subscripts, c.indices(op.fields), c.indices(op.substr))


def element_size(c: Converter, scalar: Attribute, lengths: Sequence[Operand]) -> Operand:
    if isinstance(scalar, fir.CharacterType) and scalar.length is None:
        return c.times(lengths[0], scalar.kind) if lengths else 0
    return size_of(scalar)


def allocation_size(
    c: Converter, type: Attribute, lengths: Sequence[SSAValue], extents: Sequence[SSAValue]
) -> Operand:
    """The bytes of a variable, given the lengths and extents that its type leaves open."""
    size = element_size(c, fir.unwrap_sequence(type), c.indices(lengths))
    return c.times(size, element_count(c, type, extents))


def element_count(c: Converter, type: Attribute, extents: Sequence[SSAValue]) -> Operand:
    shape = type.shape if isinstance(type, fir.SequenceType) else ()
    return c.times(*(extent for extent in shape if extent is not None), *c.indices(extents))


def contiguous_strides(c: Converter, first: Operand, extents: Sequence[Operand]) -> list[Operand]:
    strides = [first]
    for extent in extents[:-1]:
        strides.append(c.times(strides[-1], extent))
    return strides[: len(extents)]


def dot(c: Converter, steps: Sequence[Operand], strides: Sequence[Operand]) -> Operand:
    total: Operand = 0
    for step, stride in zip(steps, strides, strict=False):
        total = c.plus(total, c.times(step, stride))
    return total


def _static_extents(c: Converter, array: fir.SequenceType) -> list[Operand]:
    """The last extent affects no address, so it may be unknown."""
    if None in array.shape[:-1]:
        raise CompileError(f"indexing {array} needs its shape", c.location)
    return [extent or 0 for extent in array.shape]


def follow(c: Converter, type: Attribute, path: Sequence[Operand]) -> tuple[Operand, Attribute]:
    """The byte offset and type that field numbers and zero-based subscripts lead to."""
    offset: Operand = 0
    while path:
        index, used = path[0], 1
        if isinstance(type, fir.SequenceType):
            strides = contiguous_strides(c, size_of(type.element_type), _static_extents(c, type))
            step, used, type = dot(c, path, strides), type.rank, type.element_type
        elif isinstance(index, int) and (member := fir.member_type(type, index)) is not None:
            step, type = field_offset(type, index), member
        elif isinstance(type, fir.RecordType | TupleType):
            raise CompileError(f"no such member of {type}", c.location)
        else:
            type = _unit_of(type)
            step = c.times(index, size_of(type))
        offset, path = c.plus(offset, step), path[used:]
    return offset, type


def _unit_of(type: Attribute) -> Attribute:
    """What an index counts in a type that is no array."""
    if isinstance(type, fir.CharacterType):
        return fir.CharacterType(type.kind)
    return type.element_type if is_complex(type) else type


def part_offset(c: Converter, element: Attribute, slice: Slice) -> tuple[Operand, Attribute]:
    """Where in each element a slice's component or substring starts, and the component's type."""
    offset, part = follow(c, element, slice.path)
    if slice.substring and isinstance(part, fir.CharacterType):
        offset = c.plus(offset, c.times(slice.substring[0], part.kind))
    return offset, part


def _element_in_box(c: Converter, box: Box, type: Attribute, steps: Sequence[Operand]) -> SSAValue:
    base, element = emit(c, box.base(c), ptr), fir.scalar_type(type)
    if fir.is_allocatable(type) and not (fir.is_polymorphic(type) or fir.has_dynamic_size(element)):
        # It is contiguous, and LLVM vectorises only what it can see to be so.
        extents = [box.dim(c, axis, Dim.EXTENT) for axis in range(len(steps) - 1)]
        index = dot(c, steps, contiguous_strides(c, 1, [*extents, 0]))
        return c.gep(storage_type(element), base, index)
    strides = [box.dim(c, axis, Dim.STRIDE) for axis in range(len(steps))]
    return c.gep(i8, base, dot(c, steps, strides))


@rule
def _array_coor(c: Converter, op: fir.ArrayCoorOp) -> Results:
    array = fir.data_type(op.memref.type)
    element = fir.unwrap_sequence(array)
    bounds, slice = bounds_of(c, op.shape), slice_of(c, op.slice)
    steps: list[Operand] = []
    for axis, index in enumerate(c.indices(op.indices)):
        lower = bounds.lower[axis] if bounds.lower else 1
        step = c.minus(index, lower)
        if slice.subscripts and (subscript := slice.subscripts[axis]).last is not None:
            step = c.plus(c.times(step, subscript.step), c.minus(subscript.first, lower))
        steps.append(step)
    if isinstance(op.memref.type, fir.BaseBoxType):
        address = _element_in_box(c, box_of(c, op.memref), op.memref.type, steps)
    else:
        assert isinstance(array, fir.SequenceType)
        extents = bounds.extents or _static_extents(c, array)
        index = dot(c, steps, contiguous_strides(c, 1, extents))
        if fir.has_dynamic_size(element):
            index = c.times(index, element_size(c, element, c.indices(op.typeparams)))
        address = c.gep(storage_type(element), c.get(op.memref), index)
    return c.offset(address, part_offset(c, element, slice)[0], inbounds=True)


@rule
def _coordinate_of(c: Converter, op: fir.CoordinateOp) -> Results:
    path = [index if isinstance(index, int) else c.as_index(index) for index in op.indices]
    if not isinstance(op.ref.type, fir.BaseBoxType):
        address, type = c.get(op.ref), fir.unwrap_reference(op.ref.type)
    elif rank := fir.rank_of(op.ref.type):
        address = _element_in_box(c, box_of(c, op.ref), op.ref.type, path[:rank])
        type, path = fir.scalar_type(op.ref.type), path[rank:]
    else:
        address, type = emit(c, box_of(c, op.ref).base(c), ptr), fir.data_type(op.ref.type)
    if isinstance(type, fir.SequenceType) and fir.has_dynamic_size(type.element_type):
        raise unsupported("fir.coordinate_of an array of strings of unknown length", op)
    return c.offset(address, follow(c, type, path)[0], inbounds=True)


@rule
def _field_index(c: Converter, op: fir.FieldIndexOp) -> Results:
    assert isinstance(op.on_type, fir.RecordType)
    if (index := op.on_type.field_index(op.field_id.data)) is None:
        raise CompileError(f"the type has no component '{op.field_id.data}'", op)
    return index


@rule
def _grouping(c: Converter, op: fir.ShapeOp | fir.ShapeShiftOp | fir.ShiftOp | fir.SliceOp) -> None:
    pass
