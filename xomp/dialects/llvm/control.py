"""Branches."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Self

from xdsl.dialects import llvm as xdsl
from xdsl.dialects.builtin import (
    I32,
    DenseArrayBase,
    DenseIntElementsAttr,
    DenseIntOrFPElementsAttr,
    IntegerType,
    VectorType,
    i32,
)
from xdsl.ir import Block, SSAValue
from xdsl.irdl import (
    AttrSizedOperandSegments,
    IRDLOperation,
    ParsePropInAttrDict,
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    prop_def,
    successor_def,
    traits_def,
    var_operand_def,
    var_successor_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import IsTerminator
from xdsl.utils.exceptions import VerifyException
from xdsl.utils.hints import isa

from xomp.dialects.extend import extension, unshown
from xomp.dialects.llvm import syntax
from xomp.dialects.llvm.attributes import LoopAnnotationAttr

Edge = tuple[Block, Sequence[SSAValue]]


def verify_edges(*edges: Edge) -> None:
    for block, values in edges:
        if tuple(value.type for value in values) != tuple(block.arg_types):
            raise VerifyException("the operands of a branch must match its successor's arguments")


@extension
class BrOp(xdsl.BrOp):
    loop_annotation = opt_prop_def(LoopAnnotationAttr)
    irdl_options = (ParsePropInAttrDict(),)

    def verify_(self) -> None:
        verify_edges((self.successor, self.arguments))


@extension
class CondBrOp(xdsl.CondBrOp):
    loop_annotation = opt_prop_def(LoopAnnotationAttr)
    branch_weights = opt_prop_def(DenseArrayBase[I32])
    irdl_options = (ParsePropInAttrDict(),)
    assembly_format = (
        "$cond (`weights` `(` $branch_weights^ `)`)? `,`"
        " $then_block (`(` $then_arguments^ `:` type($then_arguments) `)`)? `,`"
        " $else_block (`(` $else_arguments^ `:` type($else_arguments) `)`)? attr-dict"
    )

    def verify_(self) -> None:
        verify_edges((self.then_block, self.then_arguments), (self.else_block, self.else_arguments))


def _parse_edge(parser: Parser) -> Edge:
    block = parser.parse_successor()
    if not parser.parse_optional_punctuation("("):
        return block, ()
    names = parser.parse_comma_separated_list(
        parser.Delimiter.NONE, parser.parse_unresolved_operand
    )
    parser.parse_punctuation(":")
    types = parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_type)
    parser.parse_punctuation(")")
    return block, parser.resolve_operands(names, types, parser.pos)


def _print_edge(printer: Printer, block: Block, values: Sequence[SSAValue]) -> None:
    printer.print_block_name(block)
    if values:
        with printer.in_parens():
            printer.print_list(values, printer.print_ssa_value)
            syntax.print_types(printer, *(value.type for value in values))


@irdl_op_definition
class SwitchOp(IRDLOperation):
    name = "llvm.switch"

    value = operand_def(IntegerType)
    defaultOperands = var_operand_def()
    caseOperands = var_operand_def()
    case_values = opt_prop_def(DenseIntElementsAttr)
    case_operand_segments = prop_def(DenseArrayBase[I32])
    branch_weights = opt_prop_def(DenseArrayBase[I32])
    defaultDestination = successor_def()
    caseDestinations = var_successor_def()

    traits = traits_def(IsTerminator())
    irdl_options = (AttrSizedOperandSegments(as_property=True),)

    @classmethod
    def from_cases(cls, value: SSAValue, default: Edge, cases: Sequence[tuple[int, Edge]]) -> Self:
        assert isa(value.type, IntegerType)
        edges = [edge for _, edge in cases]
        properties: syntax.Properties = {
            "case_operand_segments": DenseArrayBase.from_list(i32, [len(v) for _, v in edges])
        }
        if cases:
            shape = VectorType(value.type, [len(cases)])
            labels = [label for label, _ in cases]
            properties["case_values"] = DenseIntOrFPElementsAttr.from_list(shape, labels)
        return cls.build(
            operands=[value, default[1], [v for _, values in edges for v in values]],
            successors=[default[0], [block for block, _ in edges]],
            properties=properties,
        )

    def cases(self) -> list[tuple[int, Edge]]:
        """Each label, with the block that it selects and the values passed to that block."""
        labels = () if self.case_values is None else self.case_values.get_values()
        bounds = pairwise(accumulate(self.case_operand_segments.get_values(), initial=0))
        operands = self.caseOperands
        return [
            (label, (block, operands[start:end]))
            for label, block, (start, end) in zip(
                labels, self.caseDestinations, bounds, strict=True
            )
        ]

    def verify_(self) -> None:
        count = 0 if self.case_values is None else len(self.case_values)
        if not count == len(self.caseDestinations) == len(self.case_operand_segments):
            raise VerifyException("expected as many case values as case destinations")
        cases = self.cases()
        if len({label for label, _ in cases}) < count:
            raise VerifyException("case values must be distinct")
        verify_edges((self.defaultDestination, self.defaultOperands), *(e for _, e in cases))

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        def parse_case() -> tuple[int, Edge]:
            label = parser.parse_integer()
            parser.parse_punctuation(":")
            return label, _parse_edge(parser)

        name = parser.parse_unresolved_operand()
        parser.parse_punctuation(":")
        if not isa(value_type := parser.parse_type(), IntegerType):
            parser.raise_error("expected an integer type")
        parser.parse_punctuation(",")
        default = _parse_edge(parser)
        cases = parser.parse_comma_separated_list(parser.Delimiter.SQUARE, parse_case)
        op = cls.from_cases(parser.resolve_operand(name, value_type), default, cases)
        op.attributes |= parser.parse_optional_attr_dict()
        if (weights := op.attributes.pop("branch_weights", None)) is not None:
            op.properties["branch_weights"] = weights
        return op

    def print(self, printer: Printer) -> None:
        syntax.print_operands(printer, [self.value])
        syntax.print_types(printer, self.value.type)
        printer.print_string(", ")
        _print_edge(printer, self.defaultDestination, self.defaultOperands)
        printer.print_string(" [")
        with printer.indented():
            for index, (label, edge) in enumerate(self.cases()):
                printer.print_string(f"{',' if index else ''}\n{label}: ")
                _print_edge(printer, *edge)
        printer.print_string("\n]")
        shown = ("case_values", "case_operand_segments", "operandSegmentSizes")
        printer.print_op_attributes(unshown(self, shown))


OPS = (BrOp, CondBrOp, SwitchOp)
