"""The `arith` ops and flags that xDSL lacks."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

from xdsl.dialects import arith as xdsl
from xdsl.dialects.builtin import (
    IndexType,
    IntegerAttr,
    IntegerType,
    UnitAttr,
    i1,
)
from xdsl.ir import Attribute, TypedAttribute
from xdsl.irdl import (
    IRDLOperation,
    base,
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    prop_def,
    result_def,
    traits_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import Pure
from xdsl.utils.exceptions import VerifyException

from xomp.dialects.extend import merge, rare_extension
from xomp.dialects.standard.constants import ExactElementsAttr, ExactFloatAttr

_CAST = "attr-dict `:` type($input) `to` type($result)"
_FASTMATH = "(`fastmath` `` $fastmath^)?"


@rare_extension
class ConstantOp(xdsl.ConstantOp):
    NEW_ATTRIBUTES: ClassVar = (ExactFloatAttr, ExactElementsAttr)

    value = prop_def(TypedAttribute)
    result = result_def()

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        attributes = parser.parse_optional_attr_dict()
        start = parser.pos
        if not isinstance(value := parser.parse_attribute(), TypedAttribute):
            parser.raise_error("expected a number or dense elements", start)
        return cls.create(
            properties={"value": value}, attributes=attributes, result_types=[value.get_type()]
        )

    def print(self, printer: Printer) -> None:
        printer.print_op_attributes(self.attributes)
        printer.print_string(" ")
        printer.print_attribute(self.value)

    def verify_(self) -> None:
        if self.value.get_type() != self.result.type:
            raise VerifyException("the value and the result must have the same type")


class _Exact(IRDLOperation):
    isExact = opt_prop_def(UnitAttr)
    assembly_format = "$lhs `,` $rhs (`exact` $isExact^)? attr-dict `:` type($result)"


@rare_extension
class DivSIOp(_Exact, xdsl.DivSIOp):
    pass


@rare_extension
class DivUIOp(_Exact, xdsl.DivUIOp):
    pass


@rare_extension
class ShRSIOp(_Exact, xdsl.ShRSIOp):
    pass


@rare_extension
class ShRUIOp(_Exact, xdsl.ShRUIOp):
    pass


@rare_extension
class ExtFOp(xdsl.ExtFOp):
    fastmath = opt_prop_def(xdsl.FastMathFlagsAttr)
    assembly_format = f"$input {_FASTMATH} {_CAST}"


@rare_extension
class TruncFOp(xdsl.TruncFOp):
    fastmath = opt_prop_def(xdsl.FastMathFlagsAttr)
    assembly_format = f"$input {_FASTMATH} {_CAST}"


@rare_extension
class TruncIOp(xdsl.TruncIOp):
    overflowFlags = opt_prop_def(xdsl.IntegerOverflowAttr)
    assembly_format = f"$input (`overflow` `` $overflowFlags^)? {_CAST}"


def _parse_comparison(
    kind: type[xdsl.CmpiOp | xdsl.CmpfOp], predicates: Sequence[str], parser: Parser
) -> Any:
    """As xDSL does, and also the attribute dictionary."""
    predicate = predicates.index(parser.parse_keyword_in(predicates))
    properties: dict[str, Attribute] = {"predicate": IntegerAttr(predicate, 64)}
    parser.parse_punctuation(",")
    names = parser.parse_comma_separated_list(
        parser.Delimiter.NONE, parser.parse_unresolved_operand
    )
    if parser.parse_optional_keyword("fastmath"):
        properties["fastmath"] = xdsl.FastMathFlagsAttr(
            xdsl.FastMathFlagsAttr.parse_parameter(parser)
        )
    attributes = parser.parse_optional_attr_dict()
    parser.parse_punctuation(":")
    operands = parser.resolve_operands(names, [parser.parse_type()] * 2, parser.pos)
    return kind.create(
        operands=operands, result_types=[i1], properties=properties, attributes=attributes
    )


@rare_extension
class CmpiOp(xdsl.CmpiOp):
    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return _parse_comparison(cls, xdsl.CMPI_COMPARISON_OPERATIONS, parser)


@rare_extension
class CmpfOp(xdsl.CmpfOp):
    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return _parse_comparison(cls, xdsl.CMPF_COMPARISON_OPERATIONS, parser)


@irdl_op_definition
class IndexCastUIOp(IRDLOperation):
    name = "arith.index_castui"

    input = operand_def(base(IntegerType) | base(IndexType))
    result = result_def(base(IntegerType) | base(IndexType))
    traits = traits_def(Pure())
    assembly_format = f"$input {_CAST}"


@irdl_op_definition
class RemFOp(xdsl.FloatingPointLikeBinaryOperation):
    name = "arith.remf"

    traits = traits_def(Pure())


DIALECT = merge(
    xdsl.Arith,
    (
        ConstantOp,
        CmpiOp,
        CmpfOp,
        DivSIOp,
        DivUIOp,
        ShRSIOp,
        ShRUIOp,
        ExtFOp,
        TruncFOp,
        TruncIOp,
        IndexCastUIOp,
        RemFOp,
    ),
)
