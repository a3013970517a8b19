"""MLIR's custom syntax for `scf.parallel`, which is still printed generically as xDSL does."""

from typing import Self

from xdsl.dialects import scf as xdsl
from xdsl.dialects.builtin import IndexType
from xdsl.ir import SSAValue
from xdsl.parser import Parser

from xomp.dialects.extend import merge, rare_extension
from xomp.dialects.signature import parse_result_types


def _parse_indices(parser: Parser, after: str) -> list[SSAValue]:
    parser.parse_characters(after)
    return [parser.resolve_operand(name, IndexType()) for name in parser.parse_op_args_list()]


@rare_extension
class ParallelOp(xdsl.ParallelOp):
    @classmethod
    def parse(cls, parser: Parser) -> Self:
        """`(%i) = (%lower) to (%upper) step (%step) init (%zero) -> f64 { ... }`"""
        variables = parser.parse_comma_separated_list(
            parser.Delimiter.PAREN,
            lambda: parser.parse_argument(expect_type=False).resolve(IndexType()),
        )
        bounds = [_parse_indices(parser, keyword) for keyword in ("=", "to", "step")]
        initial = parser.parse_op_args_list() if parser.parse_optional_keyword("init") else []
        types = parse_result_types(parser)
        operands = [*bounds, parser.resolve_operands(initial, types, parser.pos)]
        body = parser.parse_region(variables)
        if not isinstance(body.block.last_op, xdsl.ReduceOp):
            body.block.add_op(xdsl.ReduceOp())
        attributes = parser.parse_optional_attr_dict()
        return cls.build(
            operands=operands, result_types=[types], regions=[body], attributes=attributes
        )


DIALECT = merge(xdsl.Scf, (ParallelOp,))
