"""MLIR's custom syntax for the `memref` ops that xDSL reads, and prints, only generically."""

from typing import Any, ClassVar, Self

from xdsl.dialects import memref as xdsl
from xdsl.dialects.builtin import (
    IndexType,
    IntegerAttr,
    MemRefType,
    StringAttr,
    TensorType,
    UnitAttr,
)
from xdsl.ir import Attribute
from xdsl.irdl import prop_def
from xdsl.parser import Parser
from xdsl.utils.hints import isa

from xomp.dialects.extend import create, merge, rare_extension
from xomp.dialects.standard.constants import ExactElementsAttr

_ATOMIC_KINDS = (
    "addf",
    "addi",
    "andi",
    "assign",
    "maximumf",
    "maxnumf",
    "maxs",
    "maxu",
    "minimumf",
    "minnumf",
    "mins",
    "minu",
    "mulf",
    "muli",
    "ori",
    "xori",
)


def _parse_types(parser: Parser) -> tuple[Attribute, Attribute]:
    parser.parse_punctuation(":")
    source = parser.parse_type()
    parser.parse_keyword("to")
    return source, parser.parse_type()


@rare_extension
class CastOp(xdsl.CastOp):
    @classmethod
    def parse(cls, parser: Parser) -> Self:
        name, attributes = parser.parse_unresolved_operand(), parser.parse_optional_attr_dict()
        source, result = _parse_types(parser)
        operands = [parser.resolve_operand(name, source)]
        return create(cls, attributes, operands=operands, result_types=[result])


@rare_extension
class CopyOp(xdsl.CopyOp):
    @classmethod
    def parse(cls, parser: Parser) -> Self:
        names = parser.parse_list(parser.Delimiter.NONE, parser.parse_unresolved_operand)
        attributes = parser.parse_optional_attr_dict()
        operands = parser.resolve_operands(names, _parse_types(parser), parser.pos)
        return create(cls, attributes, operands=operands)


@rare_extension
class AtomicRMWOp(xdsl.AtomicRMWOp):
    @classmethod
    def parse(cls, parser: Parser) -> Self:
        kind = IntegerAttr(_ATOMIC_KINDS.index(parser.parse_keyword_in(_ATOMIC_KINDS)), 64)
        names = parser.parse_list(parser.Delimiter.NONE, parser.parse_unresolved_operand)
        indices = parser.parse_list(
            parser.Delimiter.SQUARE, lambda: parser.parse_operand(IndexType())
        )
        entries = parser.parse_optional_attr_dict() | {"kind": kind}
        parser.parse_punctuation(":")
        type_ = parser.parse_function_type()
        operands = [*parser.resolve_operands(names, type_.inputs.data, parser.pos), *indices]
        return create(cls, entries, operands=operands, result_types=type_.outputs.data)


@rare_extension
class GlobalOp(xdsl.GlobalOp):
    NEW_ATTRIBUTES: ClassVar = (ExactElementsAttr,)

    initial_value = prop_def()

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        visibility = StringAttr(parser.parse_optional_str_literal() or "public")
        entries: dict[str, Attribute] = {"sym_visibility": visibility}
        if parser.parse_optional_keyword("constant"):
            entries["constant"] = UnitAttr()
        entries["sym_name"] = parser.parse_symbol_name()
        parser.parse_punctuation(":")
        if not isa(type_ := parser.parse_type(), MemRefType) or not type_.has_static_shape():
            parser.raise_error("expected a memref type with a static shape")
        parser.parse_punctuation("=", ": xDSL has no external memref.global")
        entries |= {"type": type_, "initial_value": UnitAttr()}
        if parser.parse_keyword_in(("dense", "uninitialized")) == "dense":
            tensor: Any = TensorType(type_.element_type, type_.get_shape())
            entries["initial_value"] = parser.parse_dense_int_or_fp_elements_attr(tensor)
        return create(cls, entries | parser.parse_optional_attr_dict())


DIALECT = merge(xdsl.MemRef, (CastOp, CopyOp, AtomicRMWOp, GlobalOp))
