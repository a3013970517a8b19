"""The values of constant attributes."""

from typing import Any, cast

from xdsl.dialects.builtin import (
    AnyFloat,
    ArrayAttr,
    BytesAttr,
    DenseIntOrFPElementsAttr,
    FloatAttr,
    IntegerAttr,
    StringAttr,
)
from xdsl.ir import Attribute, Operation
from xdsl.utils.hints import isa

from xomp.dialects.diagnostics import unsupported
from xomp.dialects.standard.constants import dense_bytes, float_bits
from xomp.interpreter.translate.values import Shape, wrap


def constant_value(attribute: Attribute, shape: Shape, op: Operation) -> Any:
    if isa(attribute, IntegerAttr) and not shape.is_float and not shape.is_aggregate:
        return wrap(attribute.value.data, shape.bits)
    return shape.get(constant_bytes(attribute, shape, op), 0)[0]


def constant_bytes(attribute: Attribute, shape: Shape, op: Operation) -> bytes:
    if isa(attribute, IntegerAttr) and not shape.is_aggregate:
        return (attribute.value.data % (1 << shape.bits)).to_bytes(shape.size, "little")
    if isa(attribute, FloatAttr) and shape.is_float:
        if attribute.type != shape.type:
            attribute = FloatAttr(attribute.value, cast(AnyFloat, shape.type))
        return float_bits(attribute).to_bytes(shape.size, "little")
    if isinstance(attribute, StringAttr):
        return attribute.data.encode(errors="surrogateescape").ljust(shape.size, b"\0")
    if isinstance(attribute, BytesAttr):
        return attribute.data.ljust(shape.size, b"\0")
    if isa(attribute, ArrayAttr) and shape.is_aggregate:
        data = bytearray(shape.size)
        for index, part in enumerate(attribute):
            offset, member = shape.member([index])
            data[offset : offset + member.size] = constant_bytes(part, member, op)
        return bytes(data)
    if isa(attribute, DenseIntOrFPElementsAttr) and shape.is_aggregate:
        pattern, repeats = dense_bytes(attribute)
        return (pattern * repeats).ljust(shape.size, b"\0")
    raise unsupported(f"the constant {attribute} of type {shape.type}", op)
