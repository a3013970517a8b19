"""Custom syntax from format strings, in the language of MLIR's `assemblyFormat`.

    `text`            a keyword or punctuation; `` removes a space and ` ` adds one
    $field            an operand, property or region
    ( ... $x^ ... )?  present when the field marked ^ is; ( ... ):( ... )? has an alternative
    attr-dict         every attribute, and every property that the format does not name
    type($field), type(operands), functional-type(operands, results)
    body($region)     a region whose arguments the op has already named
    implied($field)   a property that is not spelled, as it follows from the others
    custom<x>($a, $b) the op's methods `parse_x` and `print_x`, which spell the fields named

xDSL's own formats cannot share one list of types among several optional operands, which is how
most of FIR is written. These are also compiled on first use, so they cost nothing at import.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Attribute, Block, Region, SSAValue
from xdsl.irdl import IRDLOperation, OpDef, OptionalDef, VariadicDef
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.printer import Printer
from xdsl.traits import IsTerminator, SingleBlockImplicitTerminator

from .constraints import Spelled

_DIRECTIVE = r"(?:type|functional-type|body|implied|custom<\w+>)\([^)]*\)|attr-dict[\w-]*"
_TOKEN = re.compile(rf"`[^`]*`|\$\w+|{_DIRECTIVE}|\):\(|\)\?|[(^]")


@dataclass
class Parts:
    """What has been read of an op so far, by field name."""

    op_type: type[IRDLOperation]
    operands: dict[str, list[UnresolvedOperand]]
    types: dict[str, Sequence[Attribute]] = field(default_factory=dict[str, Sequence[Attribute]])
    entries: dict[str, Attribute] = field(default_factory=dict[str, Attribute])
    """Properties and attributes alike, under the names that they have in the IR."""
    regions: dict[str, Region] = field(default_factory=dict[str, Region])
    successors: list[Block] = field(default_factory=list[Block])
    arguments: list[Parser.Argument] | None = None
    """The arguments of the region to come, where the op's own syntax names them."""

    def add_operand(self, name: str, operand: UnresolvedOperand, type_: Attribute) -> None:
        self.operands[name].append(operand)
        self.types[name] = (*self.types.get(name, ()), type_)

    def share_operand_types(self, parser: Parser, types: Sequence[Attribute]) -> None:
        """Deal one list of types out to all the operands."""
        if len(types) != (count := sum(map(len, self.operands.values()))):
            parser.raise_error(f"expected {count} operand types, but got {len(types)}")
        remaining = iter(types)
        for name, operands in self.operands.items():
            self.types[name] = [next(remaining) for _ in operands]

    def share_result_types(self, parser: Parser, types: Sequence[Attribute]) -> None:
        names = [name for name, _ in self.op_type.get_irdl_definition().results]
        if len(types) != len(names):
            parser.raise_error(f"expected {len(names)} result types, but got {len(types)}")
        self.types.update((name, (type_,)) for name, type_ in zip(names, types, strict=True))


def parse_operands(parser: Parser) -> list[UnresolvedOperand]:
    """Read `%a, %b`, which may be empty."""
    first, rest = parser.parse_optional_unresolved_operand, parser.parse_unresolved_operand
    return parser.parse_optional_undelimited_comma_separated_list(first, rest) or []


def parse_types(parser: Parser) -> list[Attribute]:
    return parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_type)


def print_operands(printer: Printer, values: Iterable[SSAValue]) -> None:
    printer.print_list(values, printer.print_ssa_value)


def print_types(printer: Printer, values: Iterable[SSAValue]) -> None:
    printer.print_list((value.type for value in values), printer.print_attribute)


def _values(op: IRDLOperation, name: str) -> Sequence[SSAValue]:
    found = cast(SSAValue | Sequence[SSAValue] | None, getattr(op, name))
    return (found,) if isinstance(found, SSAValue) else found or ()


class _Element(ABC):
    """One piece of a format."""

    space = ""
    """What is printed before it."""

    @abstractmethod
    def parse(self, parser: Parser, parts: Parts) -> None: ...

    @abstractmethod
    def print(self, printer: Printer, op: IRDLOperation) -> None: ...

    def try_parse(self, parser: Parser, parts: Parts) -> bool:
        """Read it if it is there. Needed of the first element of an optional group."""
        raise NotImplementedError

    def is_present(self, op: IRDLOperation) -> bool:
        """Needed of the anchor of an optional group."""
        raise NotImplementedError


class _Expected(_Element):
    """An element that can start an optional group, and is required anywhere else."""

    @abstractmethod
    def describe(self) -> str: ...

    def parse(self, parser: Parser, parts: Parts) -> None:
        if not self.try_parse(parser, parts):
            parser.raise_error(f"expected {self.describe()}")


@dataclass
class _Literal(_Expected):
    text: str

    def describe(self) -> str:
        return f"'{self.text}'"

    def try_parse(self, parser: Parser, parts: Parts) -> bool:
        return not self.text.strip() or parser.parse_optional_characters(self.text) is not None

    def print(self, printer: Printer, op: IRDLOperation) -> None:
        printer.print_string(self.text)


@dataclass
class _Operand(_Expected):
    name: str
    is_list: bool

    def describe(self) -> str:
        return f"the operand '{self.name}'"

    def try_parse(self, parser: Parser, parts: Parts) -> bool:
        if self.is_list:
            parts.operands[self.name] = parse_operands(parser)
        elif operand := parser.parse_optional_unresolved_operand():
            parts.operands[self.name] = [operand]
        return bool(parts.operands[self.name])

    def print(self, printer: Printer, op: IRDLOperation) -> None:
        print_operands(printer, _values(op, self.name))

    def is_present(self, op: IRDLOperation) -> bool:
        return bool(_values(op, self.name))


@dataclass
class _Property(_Expected):
    key: str
    spelling: Spelled[Any] | None
    default: Attribute | None

    def describe(self) -> str:
        return self.spelling.describe() if self.spelling else f"the attribute '{self.key}'"

    def try_parse(self, parser: Parser, parts: Parts) -> bool:
        value = self.spelling.parse(parser) if self.spelling else parser.parse_optional_attribute()
        if value is not None:
            parts.entries[self.key] = value
        return value is not None

    def print(self, printer: Printer, op: IRDLOperation) -> None:
        value = cast(Attribute, op.get_attr_or_prop(self.key))
        if self.spelling:
            self.spelling.print(printer, value)
        else:
            printer.print_attribute(value)

    def is_present(self, op: IRDLOperation) -> bool:
        return op.get_attr_or_prop(self.key) not in (None, self.default)


@dataclass
class _Flag(_Element):
    """A unit property: the keyword before it is all that shows."""

    key: str

    def parse(self, parser: Parser, parts: Parts) -> None:
        parts.entries[self.key] = UnitAttr()

    def print(self, printer: Printer, op: IRDLOperation) -> None:
        pass

    def is_present(self, op: IRDLOperation) -> bool:
        return self.key in op.properties


@dataclass
class _Region(_Expected):
    name: str
    names_arguments: bool
    """Whether the op's syntax has already named the entry block's arguments."""

    def describe(self) -> str:
        return "a region"

    def try_parse(self, parser: Parser, parts: Parts) -> bool:
        if (region := parser.parse_optional_region(parts.arguments)) is None:
            return False
        if implicit := parts.op_type.get_trait(SingleBlockImplicitTerminator):
            if region.last_block is None:
                region.add_block(Block())
            block = cast(Block, region.last_block)
            if block.last_op is None or not block.last_op.has_trait(IsTerminator):
                block.add_op(implicit.op_type.create())
        parts.regions[self.name] = region
        return True

    def print(self, printer: Printer, op: IRDLOperation) -> None:
        region: Region = getattr(op, self.name)
        last = region.last_block.last_op if region.last_block else None
        implied = last and not (last.operands or last.attributes)
        printer.print_region(
            region,
            print_entry_block_args=not self.names_arguments,
            print_empty_block=False,
            print_block_terminators=not (implied and op.has_trait(SingleBlockImplicitTerminator)),
        )

    def is_present(self, op: IRDLOperation) -> bool:
        return getattr(op, self.name).first_block is not None


@dataclass
class _Type(_Element):
    name: str
    is_list: bool

    def parse(self, parser: Parser, parts: Parts) -> None:
        if self.name == "operands":
            parts.share_operand_types(parser, parse_types(parser))
        else:
            parts.types[self.name] = parse_types(parser) if self.is_list else [parser.parse_type()]

    def print(self, printer: Printer, op: IRDLOperation) -> None:
        print_types(printer, _values(op, self.name))

    def is_present(self, op: IRDLOperation) -> bool:
        return bool(_values(op, self.name))


class _FunctionalType(_Element):
    def parse(self, parser: Parser, parts: Parts) -> None:
        signature = parser.parse_function_type()
        parts.share_operand_types(parser, signature.inputs.data)
        parts.share_result_types(parser, signature.outputs.data)

    def print(self, printer: Printer, op: IRDLOperation) -> None:
        printer.print_function_type(op.operand_types, op.result_types)


@dataclass
class _Dictionary(_Element):
    with_keyword: bool
    shown: set[str]
    """The keys that the rest of the format spells."""

    def parse(self, parser: Parser, parts: Parts) -> None:
        if not self.with_keyword or parser.parse_optional_keyword("attributes"):
            parts.entries |= parser.parse_optional_attr_dict()

    def print(self, printer: Printer, op: IRDLOperation) -> None:
        declared = op.get_irdl_definition().properties
        entries = {
            key: value
            for key, value in sorted((op.attributes | op.properties).items())
            if key not in self.shown
            and (key not in declared or value != declared[key].default_value)
        }
        printer.print_op_attributes(entries, print_keyword=self.with_keyword)


@dataclass
class _Custom(_Element):
    """Prints its own leading space, as it may have nothing to print."""

    name: str

    def parse(self, parser: Parser, parts: Parts) -> None:
        getattr(parts.op_type, f"parse_{self.name}")(parser, parts)

    def print(self, printer: Printer, op: IRDLOperation) -> None:
        getattr(op, f"print_{self.name}")(printer)


@dataclass
class Format(_Element):
    """A sequence of elements."""

    elements: list[_Element]

    def parse(self, parser: Parser, parts: Parts) -> None:
        for element in self.elements:
            element.parse(parser, parts)

    def print(self, printer: Printer, op: IRDLOperation) -> None:
        for element in self.elements:
            printer.print_string(element.space)
            element.print(printer, op)


@dataclass
class _Group(_Element):
    anchor: _Element
    present: Format
    absent: Format

    def parse(self, parser: Parser, parts: Parts) -> None:
        first, *rest = self.present.elements
        chosen = Format(rest) if first.try_parse(parser, parts) else self.absent
        chosen.parse(parser, parts)

    def print(self, printer: Printer, op: IRDLOperation) -> None:
        (self.present if self.anchor.is_present(op) else self.absent).print(printer, op)


class _Compiler:
    """Turns a format string into elements, and decides where spaces go by MLIR's rules."""

    def __init__(self, text: str, definition: OpDef):
        self.tokens = iter(_TOKEN.findall(text))
        self.definition = definition
        self.values = dict((*definition.operands, *definition.results))
        self.shown = {"operandSegmentSizes"}
        self.wants_space = True
        self.after_punctuation = False

    def sequence(self) -> tuple[Format, _Element | None, str]:
        """The elements up to a closing bracket, their anchor, and that bracket."""
        elements: list[_Element] = []
        anchor = None
        for token in self.tokens:
            if token.startswith(")"):
                return Format(elements), anchor, token
            if token == "^":
                anchor = elements[-1]
            elif token == "(":
                present, inner_anchor, bracket = self.sequence()
                absent = self.sequence()[0] if bracket == "):(" else Format([])
                elements.append(_Group(cast(_Element, inner_anchor), present, absent))
            else:
                elements.append(self.spaced(self.element(token)))
        return Format(elements), anchor, ""

    def element(self, token: str) -> _Element:
        if token.startswith("`"):
            return _Literal(token[1:-1])
        if token.startswith("$"):
            return self.variable(token[1:])
        directive, *names = re.findall(r"[\w-]+", token)
        match directive:
            case "attr-dict" | "attr-dict-with-keyword":
                return _Dictionary(directive != "attr-dict", self.shown)
            case "functional-type":
                return _FunctionalType()
            case "type":
                return _Type(names[0], self.is_list(names[0]))
            case "body":
                return _Region(names[0], names_arguments=True)
            case "implied":
                self.shown.update(names)
                return _Literal("")
            case _:
                self.shown.update(names[1:])
                return _Custom(names[0])

    def is_list(self, name: str) -> bool:
        found = self.values.get(name)
        return isinstance(found, VariadicDef) and not isinstance(found, OptionalDef)

    def variable(self, name: str) -> _Element:
        if name in self.values:
            return _Operand(name, self.is_list(name))
        if name not in self.definition.accessor_names:
            return _Region(name, names_arguments=False)
        key, _ = self.definition.accessor_names[name]
        self.shown.add(key)
        declared = self.definition.properties.get(key) or self.definition.attributes[key]
        constraint = declared.constr
        if constraint.get_bases() == {UnitAttr}:
            return _Flag(key)
        spelling = cast(Spelled[Any], constraint) if isinstance(constraint, Spelled) else None
        return _Property(key, spelling, declared.default_value)

    def spaced(self, element: _Element) -> _Element:
        match element:
            case _Flag():
                pass
            case _Dictionary() | _Custom():
                self.wants_space, self.after_punctuation = True, False
            case _Literal(text) if not text.strip():
                self.wants_space, self.after_punctuation = False, True
            case _Literal(text):
                clings = text in set(">)}]," if self.after_punctuation else "<>(){}[],")
                element.space = " " if self.wants_space and not clings else ""
                self.wants_space = text not in set("<({[")
                self.after_punctuation = not text.isidentifier()
            case _:
                element.space = " " if self.wants_space or not self.after_punctuation else ""
                self.wants_space, self.after_punctuation = True, False
        return element


def compile_format(text: str, definition: OpDef) -> Format:
    return _Compiler(text, definition).sequence()[0]
