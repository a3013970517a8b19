"""Packed structs, and parsers for the aggregate types that can contain one.

Types are instances of xDSL's own classes, so that they equal the types that xDSL's passes make.
The `...Syntax` classes only parse: their `new` returns one of those.
"""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, IntAttr, StringAttr
from xdsl.dialects.llvm import (
    LLVMArrayType,
    LLVMFunctionType,
    LLVMPointerType,
    LLVMStructType,
    LLVMVoidType,
)
from xdsl.ir import Attribute, ParametrizedAttribute, TypeAttribute
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from xomp.dialects.extend import Unsealed


class LLVMPackedStructType(Unsealed, LLVMStructType):
    """A struct with no padding and an alignment of one: `!llvm.struct<packed (i8, i32)>`."""

    def print_parameters(self, printer: Printer) -> None:
        with printer.in_angle_brackets():
            if self.struct_name.data:
                printer.print_attribute(self.struct_name)
                printer.print_string(", ")
            printer.print_string("packed ")
            with printer.in_parens():
                printer.print_list(self.types.data, printer.print_attribute)


def struct_type(
    fields: Sequence[Attribute], name: str = "", packed: bool = False
) -> LLVMStructType:
    kind = LLVMPackedStructType if packed else LLVMStructType
    return kind(StringAttr(name), ArrayAttr(fields))


def is_packed(type_: Attribute) -> bool:
    return isinstance(type_, LLVMPackedStructType)


def parse_llvm_type(parser: AttrParser) -> Attribute:
    """Parse a type nested in an LLVM type, where the `!llvm.` prefix is optional."""
    if keyword := parser.parse_optional_keyword_in(_BY_KEYWORD):
        syntax = _BY_KEYWORD[keyword]
        return syntax.new(syntax.parse_parameters(parser))
    return parser.parse_attribute()


class _Syntax(ParametrizedAttribute, TypeAttribute):
    """Parses a whole type as its only parameter, and then stands aside."""

    @classmethod
    def new(cls, params: Sequence[Attribute]) -> Any:
        return params[0]


class StructSyntax(_Syntax):
    name = "llvm.struct"

    @classmethod
    def parse_parameters(cls, parser: AttrParser) -> Sequence[Attribute]:
        with parser.in_angle_brackets():
            if (name := parser.parse_optional_str_literal()) is not None:
                parser.parse_characters(",", " after type")
            packed = parser.parse_optional_keyword("packed") is not None
            fields = parser.parse_comma_separated_list(
                parser.Delimiter.PAREN, lambda: parse_llvm_type(parser)
            )
        return [struct_type(fields, name or "", packed)]


class ArraySyntax(_Syntax):
    name = "llvm.array"

    @classmethod
    def parse_parameters(cls, parser: AttrParser) -> Sequence[Attribute]:
        with parser.in_angle_brackets():
            size = parser.parse_integer(allow_boolean=False, allow_negative=False)
            parser.parse_shape_delimiter()
            return [LLVMArrayType(IntAttr(size), parse_llvm_type(parser))]


class FunctionSyntax(_Syntax):
    name = "llvm.func"

    @classmethod
    def parse_parameters(cls, parser: AttrParser) -> Sequence[Attribute]:
        with parser.in_angle_brackets():
            output = parse_llvm_type(parser)
            start = parser.pos
            entries = parser.parse_comma_separated_list(
                parser.Delimiter.PAREN,
                lambda: (
                    None if parser.parse_optional_characters("...") else parse_llvm_type(parser)
                ),
            )
            if any(entry is None for entry in entries[:-1]):
                message = "Varargs specifier `...` must be at the end of the argument definition"
                parser.raise_error(message, start, parser.pos)
        inputs = [entry for entry in entries if entry is not None]
        return [LLVMFunctionType(inputs, output, is_variadic=len(inputs) < len(entries))]


_BY_KEYWORD: dict[str, type[ParametrizedAttribute]] = {
    "void": LLVMVoidType,
    "ptr": LLVMPointerType,
    "array": ArraySyntax,
    "struct": StructSyntax,
}
TYPES = (StructSyntax, ArraySyntax, FunctionSyntax)
