"""Functions, globals and calls, with the attributes that LLVM's optimiser reads."""

from typing import Self

from xdsl.dialects import llvm as xdsl
from xdsl.dialects.builtin import (
    ArrayAttr,
    BytesAttr,
    DictionaryAttr,
    IntegerAttr,
    StringAttr,
    UnitAttr,
    i8,
)
from xdsl.ir import Attribute, Region, TypedAttribute
from xdsl.irdl import IRDLOperation, opt_prop_def
from xdsl.parser import Parser
from xdsl.printer import Printer

from xomp.dialects.extend import extension
from xomp.dialects.llvm import syntax
from xomp.dialects.llvm.attributes import MemoryEffectsAttr, UnnamedAddr, Visibility
from xomp.dialects.llvm.memory import AliasInformation

_LINKAGES = (
    *("private", "internal", "available_externally", "linkonce", "weak", "common"),
    *("appending", "extern_weak", "linkonce_odr", "weak_odr", "external"),
)


class ParameterAttributes(IRDLOperation):
    """A dictionary for each argument and result: `{llvm.noalias, llvm.byval = T, ...}`."""

    arg_attrs = opt_prop_def(ArrayAttr[DictionaryAttr])
    res_attrs = opt_prop_def(ArrayAttr[DictionaryAttr])


class FunctionAttributes(ParameterAttributes):
    """What can be said of a function, or of one call of it."""

    always_inline = opt_prop_def(UnitAttr)
    convergent = opt_prop_def(UnitAttr)
    inline_hint = opt_prop_def(UnitAttr)
    memory_effects = opt_prop_def(MemoryEffectsAttr)
    no_inline = opt_prop_def(UnitAttr)
    no_unwind = opt_prop_def(UnitAttr)
    will_return = opt_prop_def(UnitAttr)


@extension
class FuncOp(FunctionAttributes, xdsl.FuncOp):
    alignment = opt_prop_def(IntegerAttr)
    dso_local = opt_prop_def(UnitAttr)
    section = opt_prop_def(StringAttr)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        parsed = xdsl.FuncOp.parse(parser)
        body = parsed.detach_region(parsed.body)
        return syntax.create(cls, parsed.properties | parsed.attributes, regions=[body])

    def print(self, printer: Printer) -> None:
        xdsl.FuncOp.print(self, printer)


@extension
class GlobalOp(xdsl.GlobalOp):
    externally_initialized = opt_prop_def(UnitAttr)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        linkage = parser.parse_optional_keyword_in(_LINKAGES) or "external"
        entries: syntax.Properties = {"linkage": xdsl.LinkageAttr(linkage)}
        if (visibility := syntax.parse_optional_enum(parser, Visibility)) is not None:
            entries["visibility_"] = visibility
        # MLIR puts `thread_local` after `unnamed_addr`, and xDSL before it.
        entries |= syntax.parse_flags(parser, thread_local_="thread_local")
        if (unnamed := syntax.parse_optional_enum(parser, UnnamedAddr)) is not None:
            entries["unnamed_addr"] = unnamed
        entries |= syntax.parse_flags(parser, thread_local_="thread_local", constant="constant")
        entries["sym_name"] = parser.parse_symbol_name()
        with parser.in_parens():
            if (value := parser.parse_optional_attribute()) is not None:
                entries["value"] = value
        entries |= {"addr_space": IntegerAttr(0, 32)} | parser.parse_optional_attr_dict()
        if parser.parse_optional_punctuation(":"):
            entries["global_type"] = parser.parse_type()
        else:
            entries["global_type"] = parser.expect(
                lambda: _implied_type(value), "expected `:` followed by global type"
            )
        return syntax.create(cls, entries, regions=[parser.parse_optional_region() or Region()])

    def print(self, printer: Printer) -> None:
        printer.print_string(f" {self.linkage.linkage.data}")
        for kind, value in ((Visibility, self.visibility_), (UnnamedAddr, self.unnamed_addr)):
            if value is not None and value.value.data:
                syntax.print_enum(printer, kind, value)
        syntax.print_flags(printer, self, thread_local_="thread_local", constant="constant")
        printer.print_string(" ")
        printer.print_symbol_name(self.sym_name)
        with printer.in_parens():
            if self.value is not None:
                printer.print_attribute(self.value)
        shown = ("linkage", "visibility_", "unnamed_addr", "thread_local_", "constant")
        printer.print_op_attributes(
            syntax.unshown(self, (*shown, "sym_name", "value", "global_type"))
        )
        syntax.print_types(printer, self.global_type)
        if self.body.blocks:
            printer.print_string(" ")
            printer.print_region(self.body)

    def verify_(self) -> None:
        syntax.verify_enum(Visibility, self.visibility_)
        syntax.verify_enum(UnnamedAddr, self.unnamed_addr)


def _implied_type(value: Attribute | None) -> Attribute | None:
    match value:
        case StringAttr():
            return xdsl.LLVMArrayType(len(value.data.encode()), i8)
        case BytesAttr():
            return xdsl.LLVMArrayType(len(value.data), i8)
        case TypedAttribute():
            return value.get_type()
        case _:
            return None


@extension
class CallOp(FunctionAttributes, AliasInformation, xdsl.CallOp):
    """Without a `callee`, the first operand is the function. A variadic call has `var_callee_type`."""


@extension
class CallIntrinsicOp(ParameterAttributes, xdsl.CallIntrinsicOp):
    pass


OPS = (FuncOp, GlobalOp, CallOp, CallIntrinsicOp)
