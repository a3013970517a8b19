"""How the custom syntax spells the value of a property: `ordered(2)`, `map_clauses(always, to)`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, IntegerAttr, IntegerType, StringAttr, UnitAttr, i1, i64
from xdsl.ir import Attribute
from xdsl.parser import Parser
from xdsl.printer import Printer

from xomp.dialects.omp.attributes import ClauseMapFlagsAttr, ClauseTaskDependAttr, EnumAttr
from xomp.dialects.omp.base import OpenMPOp
from xomp.dialects.omp.enums import ClauseMapFlags
from xomp.dialects.omp.templates import Field


@dataclass(frozen=True)
class Spelling:
    parse: Callable[[Parser], Attribute | None]
    """Gives None, and reads nothing, where the text does not start with such a value."""
    print: Callable[[Printer, Any], None]
    dense: tuple[IntegerType, int] | None = None
    """For the items of a dense array: their type, and the value of one that is left out."""


# In the order in which MLIR prints them.
_MAP_KEYWORDS = {
    **{
        keyword: ClauseMapFlags[keyword.upper()]
        for keyword in ("always", "implicit", "ompx_hold", "close", "present", "ptr_and_obj")
    },
    "tofrom": ClauseMapFlags.TO | ClauseMapFlags.FROM,
    **{
        keyword: ClauseMapFlags[keyword.upper()]
        for keyword in (
            *("from", "to", "delete", "return_param", "storage", "private", "literal"),
            *("attach", "attach_always", "attach_none", "attach_auto"),
            *("ref_ptr", "ref_ptee", "ref_ptr_ptee", "is_device_ptr"),
        )
    },
    "exit_release_or_enter_alloc": ClauseMapFlags.STORAGE,  # Its name before MLIR 22.
}
_HINTS = {"uncontended": 1, "contended": 2, "nonspeculative": 4, "speculative": 8}


def _bit_list(
    keywords: Mapping[str, int], pack: Callable[[int], Attribute], unpack: Callable[[Any], int]
) -> Spelling:
    """Keywords that each stand for some bits, or `none`."""
    readable = {**keywords, "none": 0}

    def parse(parser: Parser) -> Attribute:
        words = parser.parse_comma_separated_list(
            parser.Delimiter.NONE, lambda: parser.parse_keyword_in(readable)
        )
        return pack(reduce(lambda bits, word: bits | readable[word], words, 0))

    def print(printer: Printer, value: Attribute) -> None:
        left = unpack(value)
        words: list[str] = []
        for word, bits in keywords.items():
            if left & bits == bits:
                words.append(word)
                left &= ~bits
        printer.print_string(", ".join(words) or "none")

    return Spelling(parse, print)


def _keyword(kind: Any) -> Spelling:
    def parse(parser: Parser) -> Attribute | None:
        word = parser.parse_optional_keyword_in(tuple(kind.keywords()))
        return None if word is None else kind(kind.keywords()(word))

    return Spelling(parse, lambda printer, value: printer.print_string(value.data.value))


def _parse_integer(parser: Parser) -> Attribute | None:
    start = parser.pos
    value = parser.parse_optional_integer(allow_boolean=False)
    if value is not None and not -(2**63) <= value < 2**63:
        parser.raise_error("this integer does not fit in 64 bits", start)
    return None if value is None else IntegerAttr(value, i64)


def _print_integer(printer: Printer, value: IntegerAttr) -> None:
    printer.print_int(value.value.data)


def _parse_path(parser: Parser) -> Attribute:
    return ArrayAttr(
        parser.parse_comma_separated_list(
            parser.Delimiter.SQUARE,
            lambda: parser.expect(lambda: _parse_integer(parser), "expected a field number"),
        )
    )


def _print_path(printer: Printer, path: ArrayAttr[IntegerAttr]) -> None:
    printer.print_string(str([step.value.data for step in path]))


def _print_symbol(printer: Printer, name: StringAttr) -> None:
    printer.print_symbol_name(name.data)


def _print_nothing(printer: Printer, value: Attribute) -> None:
    pass


_SPELLINGS = {
    "int": Spelling(_parse_integer, _print_integer),
    "dense": Spelling(_parse_integer, _print_integer, dense=(i64, -1)),
    "byref": Spelling(lambda parser: IntegerAttr(1, i1), _print_nothing, dense=(i1, 0)),
    "symbol": Spelling(lambda parser: parser.parse_optional_symbol_name(), _print_symbol),
    "path": Spelling(_parse_path, _print_path),
    "dependence": _keyword(ClauseTaskDependAttr),
    "hints": _bit_list(_HINTS, lambda bits: IntegerAttr(bits, i64), lambda hint: hint.value.data),
    "map_flags": _bit_list(
        {keyword: flags.value for keyword, flags in _MAP_KEYWORDS.items()},
        lambda bits: ClauseMapFlagsAttr(ClauseMapFlags(bits)),
        lambda flags: flags.data.value,
    ),
}


@cache
def spelling_of(kind: type[OpenMPOp], field: Field) -> Spelling:
    """The spelling that a template names, or else the usual one for the property's class."""
    if field.directive:
        return _SPELLINGS[field.directive]
    holds: Any = kind.property_class(field.name)
    if holds is UnitAttr:
        return Spelling(lambda parser: UnitAttr(), _print_nothing)
    if EnumAttr in holds.__mro__:
        return _keyword(holds)
    return Spelling(
        lambda parser: parser.parse_optional_attribute(),
        lambda printer, value: printer.print_attribute(value),
    )
