"""Functions and globals, with the attributes that LLVM's optimiser reads."""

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
from xdsl.ir import Attribute, Operation, Region, TypedAttribute
from xdsl.irdl import IRDLOperation, opt_prop_def
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.utils.exceptions import VerifyException

from xomp.dialects import signature
from xomp.dialects.extend import create, extension, unshown
from xomp.dialects.llvm import syntax
from xomp.dialects.llvm.attributes import MemoryEffectsAttr, UnnamedAddr, Visibility

# xDSL checks and parses calling conventions against this set.
xdsl.LLVM_CALLING_CONVS.update(("ptx_kernelcc", "ptx_devicecc"))

_LINKAGES = (
    *("private", "internal", "available_externally", "linkonce", "weak", "common"),
    *("appending", "extern_weak", "linkonce_odr", "weak_odr", "external"),
)
_KEYWORDS = ("linkage", "visibility_", "unnamed_addr")
_DEFAULT = IntegerAttr(0, 64)

STRICT = StringAttr("strictfp")
"""In a function's `passthrough`: its arithmetic follows the rounding mode, and raises flags."""


def is_strict(function: Operation) -> bool:
    return STRICT in getattr(function.properties.get("passthrough"), "data", ())


def _parse_linkage(parser: Parser) -> xdsl.LinkageAttr:
    return xdsl.LinkageAttr(parser.parse_optional_keyword_in(_LINKAGES) or "external")


def _print_visibility(printer: Printer, op: "FuncOp | GlobalOp") -> None:
    if op.visibility_ is not None and op.visibility_.value.data:
        syntax.print_enum(printer, Visibility, op.visibility_)
    syntax.print_flags(printer, op, thread_local_="thread_local")
    if op.unnamed_addr is not None and op.unnamed_addr.value.data:
        syntax.print_enum(printer, UnnamedAddr, op.unnamed_addr)


def _verify_visibility(op: "FuncOp | GlobalOp") -> None:
    syntax.verify_enum(Visibility, op.visibility_)
    syntax.verify_enum(UnnamedAddr, op.unnamed_addr)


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
        entries: syntax.Properties = {"linkage": _parse_linkage(parser)}
        convention = parser.parse_optional_keyword_in(xdsl.LLVM_CALLING_CONVS)
        entries["visibility_"] = syntax.parse_optional_enum(parser, Visibility) or _DEFAULT
        entries["unnamed_addr"] = syntax.parse_optional_enum(parser, UnnamedAddr) or _DEFAULT
        convention = convention or parser.parse_optional_keyword_in(xdsl.LLVM_CALLING_CONVS)
        entries["CConv"] = xdsl.CallingConventionAttr(convention or "ccc")
        function = signature.parse_function(parser, ("sym_name", "function_type"), True)
        if len(function.outputs) > 1:
            parser.raise_error("llvm.func only supports a single return type (or void)")
        entries["function_type"] = xdsl.LLVMFunctionType(
            function.inputs, next(iter(function.outputs), None), function.is_variadic
        )
        return create(cls, entries | function.entries, regions=[function.body])

    def print(self, printer: Printer) -> None:
        if (linkage := self.linkage.linkage.data) != "external":
            printer.print_string(f" {linkage}")
        _print_visibility(printer, self)
        if (convention := self.CConv.convention.data) != "ccc":
            printer.print_string(f" {convention}")
        printer.print_string(" ")
        printer.print_symbol_name(self.sym_name)
        type_ = self.function_type
        outputs = () if isinstance(type_.output, xdsl.LLVMVoidType) else (type_.output,)
        attributes = unshown(self, (*signature.SHOWN, *_KEYWORDS, "CConv"))
        signature.print_function(
            printer, self, type_.inputs.data, outputs, attributes, type_.is_variadic
        )

    def verify_(self, verify_nested_ops: bool = True) -> None:
        _verify_visibility(self)
        entry, inputs = self.body.first_block, self.function_type.inputs.data
        if entry is not None and tuple(entry.arg_types) != inputs:
            raise VerifyException("the entry block's arguments must match the function's type")
        if self.arg_attrs is not None and len(self.arg_attrs) != len(inputs):
            raise VerifyException("expected one attribute dictionary for each argument")
        for index, attributes in enumerate(self.arg_attrs or ()):
            if "llvm.elementtype" in attributes.data:
                raise VerifyException(
                    f"'llvm.elementtype' on parameter {index} is invalid: "
                    "elementtype can only be applied to intrinsic callsites"
                )


@extension
class GlobalOp(xdsl.GlobalOp):
    externally_initialized = opt_prop_def(UnitAttr)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        entries: syntax.Properties = {"linkage": _parse_linkage(parser)}
        if (visibility := syntax.parse_optional_enum(parser, Visibility)) is not None:
            entries["visibility_"] = visibility
        entries |= syntax.parse_flags(parser, thread_local_="thread_local")
        if (unnamed := syntax.parse_optional_enum(parser, UnnamedAddr)) is not None:
            entries["unnamed_addr"] = unnamed
        entries |= syntax.parse_flags(parser, constant="constant")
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
        return create(cls, entries, regions=[parser.parse_optional_region() or Region()])

    def print(self, printer: Printer) -> None:
        printer.print_string(f" {self.linkage.linkage.data}")
        _print_visibility(printer, self)
        syntax.print_flags(printer, self, constant="constant")
        printer.print_string(" ")
        printer.print_symbol_name(self.sym_name)
        with printer.in_parens():
            if self.value is not None:
                printer.print_attribute(self.value)
        shown = (*_KEYWORDS, "thread_local_", "constant")
        printer.print_op_attributes(unshown(self, (*shown, "sym_name", "value", "global_type")))
        syntax.print_types(printer, self.global_type)
        if self.body.blocks:
            printer.print_string(" ")
            printer.print_region(self.body)

    def verify_(self) -> None:
        _verify_visibility(self)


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


OPS = (FuncOp, GlobalOp)
