"""Pieces of custom syntax that the `llvm` ops share.

The rule that keeps printing lossless: a property that the syntax does not show goes in the
attribute dictionary, and comes back out of it as a property.
"""

import re
from collections.abc import Sequence
from enum import IntEnum

from xdsl.dialects.builtin import IntegerAttr, StringAttr, UnitAttr
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.utils.exceptions import VerifyException

Properties = dict[str, Attribute]


def parse_flags(parser: Parser, **keywords: str) -> Properties:
    """Parse optional keywords, each of which stands for a unit property."""
    return {
        key: UnitAttr() for key, word in keywords.items() if parser.parse_optional_keyword(word)
    }


def print_flags(printer: Printer, op: Operation, **keywords: str) -> None:
    printer.print_string("".join(f" {w}" for key, w in keywords.items() if key in op.properties))


def parse_optional_enum(parser: Parser, kind: type[IntEnum]) -> IntegerAttr | None:
    keyword = parser.parse_optional_keyword_in(kind.__members__)
    return None if keyword is None else IntegerAttr(kind[keyword].value, 64)


def _described(kind: type[IntEnum]) -> str:
    return re.sub(r"\B([A-Z])", r" \1", kind.__name__).lower()


def parse_enum(parser: Parser, kind: type[IntEnum]) -> IntegerAttr:
    start = parser.pos
    if (keyword := parser.parse_identifier()) not in kind.__members__:
        parser.raise_error(f"unknown {_described(kind)} '{keyword}'", start)
    return IntegerAttr(kind[keyword].value, 64)


def print_enum(printer: Printer, kind: type[IntEnum], value: IntegerAttr) -> None:
    printer.print_string(f" {kind(value.value.data).name}")


def verify_enum(kind: type[IntEnum], *values: IntegerAttr | None) -> None:
    for value in values:
        if value is not None and value.value.data not in kind.__members__.values():
            raise VerifyException(f"{value.value.data} is not a valid {_described(kind)}")


def parse_syncscope(parser: Parser) -> Properties:
    if not parser.parse_optional_keyword("syncscope"):
        return {}
    with parser.in_parens():
        return {"syncscope": StringAttr(parser.parse_str_literal())}


def print_syncscope(printer: Printer, op: Operation) -> None:
    if (scope := op.properties.get("syncscope")) is not None:
        printer.print_string(f" syncscope({scope})")


def print_operands(printer: Printer, operands: Sequence[SSAValue]) -> None:
    printer.print_string(" ")
    printer.print_list(operands, printer.print_ssa_value)


def parse_types(parser: Parser, separator: str = ",") -> tuple[Attribute, Attribute]:
    """Parse `: first, second`."""
    parser.parse_punctuation(":")
    first = parser.parse_type()
    parser.parse_characters(separator)
    return first, parser.parse_type()


def print_types(printer: Printer, *types: Attribute, separator: str = ", ") -> None:
    printer.print_string(" : ")
    printer.print_list(types, printer.print_attribute, separator)
