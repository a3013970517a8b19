"""Aggregate values: records, tuples, arrays and strings, mostly in the initialisers of globals."""

from collections.abc import Sequence
from math import prod

from xdsl.dialects.builtin import ArrayAttr, IntegerAttr, StringAttr
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.utils.hints import isa

from xomp.abi.layout import BOXCHAR, llvm_type, size_of, storage_type
from xomp.dialects import fir
from xomp.dialects.diagnostics import CompileError, unsupported
from xomp.transforms.codegen.boxes import Box, stored_form
from xomp.transforms.codegen.converter import Converter, Results, rule
from xomp.transforms.codegen.values import (
    Composite,
    Constant,
    Deferred,
    Part,
    Value,
    Zero,
    compose,
    member,
    member_at,
    write,
)


def _position(op: Operation, type: Attribute, coor: ArrayAttr[Attribute]) -> tuple[int, ...]:
    """A field's name has its record after it. `llvm` puts an array's last subscript first."""
    steps = [
        step.data if isinstance(step, StringAttr) else step.value.data
        for step in coor
        if isa(step, StringAttr | IntegerAttr)
    ]
    position: list[int] = []
    while steps:
        count = type.rank if isinstance(type, fir.SequenceType) else 1
        taken, steps = steps[:count], steps[count:]
        if isinstance(type, fir.RecordType) and isinstance(taken[0], str):
            taken = [type.field_index(taken[0])]
        numbers = [number for number in taken if isinstance(number, int)]
        if len(numbers) != count:
            raise CompileError(f"no such member of {type}", op)
        position += reversed(numbers)
        type = fir.member_type(type, numbers[0]) or fir.unwrap_sequence(type)
    return tuple(position)


def _with_part(c: Converter, old: SSAValue, part: Part) -> Value:
    whole, type = c[old], llvm_type(old.type)
    if isinstance(whole, Composite | Zero):
        return Composite(type, (part,), c.mark(), whole if isinstance(whole, Composite) else None)
    if part.repeats > 1:
        raise unsupported("fir.insert_on_range into an array that is not constant", c.location)
    value, member_type = part.value, member_at(type, part.position)[1]
    inserted = value.contents(c) if isinstance(value, Deferred) else c.const(value, member_type)
    return c.with_field(c.get(old), inserted, *part.position)


@rule
def _insert_value(c: Converter, op: fir.InsertValueOp) -> Results:
    return _with_part(c, op.adt, Part(_position(op, op.adt.type, op.coor), stored_form(c, op.val)))


@rule
def _insert_on_range(c: Converter, op: fir.InsertOnRangeOp) -> Results:
    """The range is every element from one to another, in the order of memory."""
    assert isinstance(op.seq.type, fir.SequenceType)
    shape = [extent or 0 for extent in op.seq.type.shape]

    def linear(subscripts: Sequence[int]) -> int:
        return sum(index * prod(shape[:axis]) for axis, index in enumerate(subscripts))

    corners = op.coor.get_values()
    first, last = corners[::2], corners[1::2]
    part = Part(tuple(reversed(first)), stored_form(c, op.val), linear(last) - linear(first) + 1)
    return _with_part(c, op.seq, part)


@rule
def _extract_value(c: Converter, op: fir.ExtractValueOp) -> Results:
    value, type = member(c, c[op.adt], *_position(op, op.adt.type, op.coor)), op.results[0].type
    if isinstance(type, fir.BaseBoxType) and not isinstance(value, Box):
        write(c, value, type, address := c.alloca(storage_type(type)))
        return address
    return value


@rule
def _string_lit(c: Converter, op: fir.StringLitOp) -> Results:
    type = llvm_type(op.results[0].type)
    codes = op.get_attr_or_prop("value") or op.get_attr_or_prop("xlist")
    if isa(codes, ArrayAttr[IntegerAttr]):
        return compose(c, type, *(code.value.data for code in codes))
    assert codes is not None
    return Constant(codes, type) if size_of(type) else Zero(type)


@rule
def _emboxchar(c: Converter, op: fir.EmboxCharOp) -> Results:
    return compose(c, BOXCHAR, c[op.memref], c.as_index(op.len))


def _length(c: Converter, boxchar: SSAValue, result: SSAValue) -> Value:
    length = member(c, c[boxchar], 1)
    return c.fit(length.emit(c) if isinstance(length, Deferred) else length, result)


@rule
def _unboxchar(c: Converter, op: fir.UnboxCharOp) -> Results:
    return member(c, c[op.boxchar], 0), _length(c, op.boxchar, op.results[1])


@rule
def _boxchar_len(c: Converter, op: fir.BoxCharLenOp) -> Results:
    return _length(c, op.val, op.results[0])
