"""Calls: direct, indirect, variadic, and of intrinsics."""

from typing import Self

from xdsl.dialects import llvm as xdsl
from xdsl.dialects.builtin import DenseArrayBase, SymbolRefAttr, i32
from xdsl.irdl import traits_def
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.utils.exceptions import VerifyException

from xomp.dialects import signature
from xomp.dialects.extend import create, extension, unshown
from xomp.dialects.llvm import syntax
from xomp.dialects.llvm.memory import AliasInformation
from xomp.dialects.llvm.symbols import FunctionAttributes, ParameterAttributes
from xomp.dialects.lookup import lookup_symbol

_SHOWN = ("operandSegmentSizes", "arg_attrs", "res_attrs")


def _segments(count: int) -> syntax.Properties:
    return {"operandSegmentSizes": DenseArrayBase.from_list(i32, [count, 0])}


@extension
class CallOp(FunctionAttributes, AliasInformation, xdsl.CallOp):
    """Without `callee`, the first operand is the function; `var_callee_type` marks varargs."""

    traits = traits_def()

    def needs_generic_syntax(self) -> bool:
        return bool(self.op_bundle_operands)

    def verify_(self) -> None:
        if self.callee is None:
            if not self.args or not isinstance(self.args[0].type, xdsl.LLVMPointerType):
                raise VerifyException("an indirect call needs a pointer as its first operand")
            return
        function = lookup_symbol(self, self.callee)
        if function is None:
            raise VerifyException(f"'{self.callee}' could not be found in symbol table")
        if not isinstance(function, xdsl.FuncOp):
            raise VerifyException(
                f"'{self.callee}' must reference an 'llvm.func', but found '{function.name}'"
            )

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        entries: syntax.Properties = {}
        if convention := parser.parse_optional_keyword_in(xdsl.LLVM_CALLING_CONVS):
            entries["CConv"] = xdsl.CallingConventionAttr(convention)
        if tail := parser.parse_optional_keyword_in(tuple(xdsl.TailCallKind)):
            entries["TailCallKind"] = xdsl.TailCallKindAttr(xdsl.TailCallKind(tail))
        if (callee := parser.parse_optional_symbol_name()) is not None:
            entries["callee"] = SymbolRefAttr(callee)
        pointer = [parser.parse_unresolved_operand()] if callee is None else []
        names = [*pointer, *parser.parse_op_args_list()]
        if parser.parse_optional_keyword("vararg"):
            with parser.in_parens():
                entries["var_callee_type"] = parser.parse_type()
        entries |= parser.parse_optional_attr_dict() | _segments(len(names))
        parser.parse_punctuation(":")
        pointer_type = [parser.parse_type() for _ in pointer]
        if pointer:
            parser.parse_punctuation(",")
        inputs, outputs, parameters = signature.parse_call_type(parser)
        operands = parser.resolve_operands(names, [*pointer_type, *inputs], parser.pos)
        return create(cls, entries | parameters, operands=operands, result_types=outputs)

    def print(self, printer: Printer) -> None:
        for keyword in (self.CConv.convention.data, self.TailCallKind.data.value):
            if keyword not in ("ccc", "none"):
                printer.print_string(f" {keyword}")
        printer.print_string(" ")
        if self.callee is None:
            printer.print_ssa_value(self.args[0])
        else:
            printer.print_attribute(self.callee)
        arguments = self.args[self.callee is None :]
        printer.print_operands(arguments)
        if self.var_callee_type is not None:
            with printer.delimited(" vararg(", ")"):
                printer.print_attribute(self.var_callee_type)
        shown = (*_SHOWN, "callee", "var_callee_type", "CConv", "TailCallKind")
        printer.print_op_attributes(unshown(self, shown))
        printer.print_string(" : " if self.callee is not None else f" : {self.args[0].type}, ")
        signature.print_call_type(printer, self, [value.type for value in arguments])


@extension
class CallIntrinsicOp(ParameterAttributes, xdsl.CallIntrinsicOp):
    pass


OPS = (CallOp, CallIntrinsicOp)
