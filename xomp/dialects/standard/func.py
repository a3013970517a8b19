"""`func.func` and `func.call` with all their attributes, and functions as values."""

from typing import Self

from xdsl.dialects import func as xdsl
from xdsl.dialects.builtin import (
    ArrayAttr,
    DictionaryAttr,
    FlatSymbolRefAttr,
    FunctionType,
    UnitAttr,
)
from xdsl.irdl import (
    IRDLOperation,
    ParsePropInAttrDict,
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    prop_def,
    result_def,
    traits_def,
    var_operand_def,
    var_result_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import Pure
from xdsl.utils.exceptions import VerifyException

from xomp.dialects import signature
from xomp.dialects.extend import create, merge, rare_extension, unshown


@rare_extension
class FuncOp(xdsl.FuncOp):
    no_inline = opt_prop_def(UnitAttr)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        visibility = parser.parse_optional_visibility_keyword()
        reserved = ("sym_name", "function_type", "sym_visibility")
        inputs, _, outputs, entries, body = signature.parse_function(parser, reserved, False)
        entries = {
            "sym_name": entries["sym_name"],
            "function_type": FunctionType.from_lists(inputs, outputs),
            **({} if visibility is None else {"sym_visibility": visibility}),
            **entries,
        }
        return create(cls, entries, regions=[body])

    def print(self, printer: Printer) -> None:
        print_func(self, printer)


def print_func(op: xdsl.FuncOp, printer: Printer) -> None:
    if op.sym_visibility is not None:
        printer.print_string(f" {op.sym_visibility.data}")
    printer.print_string(" ")
    printer.print_symbol_name(op.sym_name)
    attributes = unshown(op, (*signature.SHOWN, "sym_visibility"))
    type_ = op.function_type
    signature.print_function(printer, op, type_.inputs.data, type_.outputs.data, attributes)


@rare_extension
class CallOp(xdsl.CallOp):
    arg_attrs = opt_prop_def(ArrayAttr[DictionaryAttr])
    res_attrs = opt_prop_def(ArrayAttr[DictionaryAttr])
    no_inline = opt_prop_def(UnitAttr)
    irdl_options = (ParsePropInAttrDict(),)


@irdl_op_definition
class ConstantOp(IRDLOperation):
    """A function as a value."""

    name = "func.constant"

    value = prop_def(FlatSymbolRefAttr)
    result = result_def(FunctionType)
    traits = traits_def(Pure())
    assembly_format = "attr-dict $value `:` type($result)"


@irdl_op_definition
class CallIndirectOp(IRDLOperation):
    name = "func.call_indirect"

    callee = operand_def(FunctionType)
    callee_operands = var_operand_def()
    res = var_result_def()

    def verify_(self) -> None:
        if self.callee.type != FunctionType.from_lists(self.operand_types[1:], self.result_types):
            raise VerifyException("the operands and results must match the callee's type")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        names = [parser.parse_unresolved_operand(), *parser.parse_op_args_list()]
        attributes = parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        type_ = parser.parse_function_type()
        operands = parser.resolve_operands(names, (type_, *type_.inputs), parser.pos)
        return cls.create(operands=operands, result_types=type_.outputs.data, attributes=attributes)

    def print(self, printer: Printer) -> None:
        printer.print_string(" ")
        printer.print_ssa_value(self.callee)
        printer.print_operands(self.callee_operands)
        printer.print_op_attributes(self.attributes)
        printer.print_string(" : ")
        printer.print_attribute(self.callee.type)


DIALECT = merge(xdsl.Func, (FuncOp, CallOp, ConstantOp, CallIndirectOp))
