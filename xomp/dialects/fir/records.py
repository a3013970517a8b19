"""Derived types, and how a type that contains itself stays a finite, immutable value.

MLIR spells a record out in full except inside itself, where the bare name stands for it:

    !fir.type<node{value:i32,next:!fir.box<!fir.ptr<!fir.type<node>>>}>

A `RecordType` stores exactly that spelling. It therefore holds the definition of every record
that it can reach, and no table of names outlives a module. `RecordType.fields` hands out each
component's type as MLIR would spell it standing alone, with the bare names filled in again.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from io import StringIO
from typing import cast

from xdsl.dialects.builtin import ArrayAttr, IntAttr, StringAttr
from xdsl.ir import Attribute, ParametrizedAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer
from xdsl.utils.exceptions import ParseError, VerifyException

from xomp.dialects.extend import seek

from .interned import FIRType
from .types import AnyInteger, Bookkeeping, BoxCharType, ReferenceType

Member = tuple[str, Attribute]
"""The name and type of a component or length parameter."""


@irdl_attr_definition(init=False)
class RecordType(FIRType):
    """A derived type: `!fir.type<name(length parameters){components}>`.

    To build one that contains itself, use `RecordType(name)` for the inner occurrence.
    """

    name = "fir.type"

    name_attr: StringAttr
    len_param_names: ArrayAttr[StringAttr]
    len_param_types: ArrayAttr[Attribute]
    field_names: ArrayAttr[StringAttr]
    spelled_field_types: ArrayAttr[Attribute]
    packing: IntAttr

    def __init__(
        self,
        type_name: str,
        fields: Iterable[Member] = (),
        len_params: Iterable[Member] = (),
        packed: bool = False,
    ):
        members = (*_columns(len_params), *_columns(fields))
        super().__init__(StringAttr(type_name), *members, IntAttr(int(packed)))

    @property
    def type_name(self) -> str:
        return self.name_attr.data

    @property
    def fields(self) -> tuple[Member, ...]:
        """The components in storage order, with complete types."""
        return _complete_fields(self)

    @property
    def field_types(self) -> tuple[Attribute, ...]:
        return tuple(field_type for _, field_type in self.fields)

    @property
    def len_params(self) -> tuple[Member, ...]:
        return _rows(self.len_param_names, self.len_param_types)

    @property
    def is_packed(self) -> bool:
        return bool(self.packing.data)

    def field_index(self, field_name: str) -> int | None:
        """The position of a component, or None if there is none of that name."""
        return _field_indices(self).get(field_name)

    def verify(self) -> None:
        for name, member in self.len_params:
            if not isinstance(member, AnyInteger):
                raise VerifyException(f"length parameter '{name}' must be an integer")
        for name, member in _rows(self.field_names, self.spelled_field_types):
            if isinstance(member, Bookkeeping | BoxCharType | ReferenceType):
                raise VerifyException(f"component '{name}' cannot have the type {member}")
            if isinstance(member, RecordType) and member.type_name == self.type_name:
                raise VerifyException(f"component '{name}' contains its own record")
        names = (*self.len_param_names, *self.field_names)
        if len(set(names)) != len(names):
            raise VerifyException(f"the members of '{self.type_name}' must have distinct names")

    @classmethod
    def parse_unchecked(cls, parser: AttrParser) -> Sequence[Attribute]:
        # What has been read belongs to one text, so it lives and dies with that text's lexer.
        reader: _RecordReader = vars(parser.lexer).setdefault("fir_records", _RecordReader())
        return reader.read(parser).parameters

    def print_parameters(self, printer: Printer) -> None:
        printer.print_string(_spelling(self))


def _columns(members: Iterable[Member]) -> tuple[Attribute, Attribute]:
    rows = tuple(members)
    return ArrayAttr(StringAttr(name) for name, _ in rows), ArrayAttr(t for _, t in rows)


def _rows(names: ArrayAttr[StringAttr], types: ArrayAttr[Attribute]) -> tuple[Member, ...]:
    return tuple(zip((name.data for name in names), types, strict=True))


def _is_bare(record: RecordType) -> bool:
    return not record.field_names.data and not record.len_param_names.data


@cache
def _field_indices(record: RecordType) -> dict[str, int]:
    return {name.data: index for index, name in enumerate(record.field_names)}


@cache
def _spelling(record: RecordType) -> str:
    text = StringIO()
    printer = Printer(stream=text)

    def print_member(member: Member) -> None:
        printer.print_string(f"{member[0]}:")
        printer.print_attribute(member[1])

    fields = _rows(record.field_names, record.spelled_field_types)
    braces = ("<{", "}>") if record.is_packed else ("{", "}")
    for members, brackets in (record.len_params, ("(", ")")), (fields, braces):
        if members:
            with printer.delimited(*brackets):
                printer.print_list(members, print_member, ",")
    return f"<{record.type_name}{text.getvalue()}>"


def _parts(attribute: Attribute) -> Sequence[Attribute]:
    if isinstance(attribute, ParametrizedAttribute):
        return attribute.parameters
    if isinstance(attribute, ArrayAttr):
        return cast(ArrayAttr[Attribute], attribute).data
    return ()


@cache
def _definitions(attribute: Attribute) -> dict[str, RecordType]:
    """The records that are spelled out in an attribute, by name."""
    found: dict[str, RecordType] = {}
    for part in _parts(attribute):
        found |= _definitions(part)
    if isinstance(attribute, RecordType) and not _is_bare(attribute):
        found[attribute.type_name] = attribute
    return found


@cache
def _is_plain(attribute: Attribute) -> bool:
    """Whether no record in it is a bare name, or lies inside a record of its own name."""
    parts = _parts(attribute)
    if isinstance(attribute, RecordType) and (
        _is_bare(attribute) or any(attribute.type_name in _definitions(part) for part in parts)
    ):
        return False
    return all(map(_is_plain, parts))


def _respell(
    attribute: Attribute, definitions: dict[str, RecordType], enclosing: tuple[str, ...] = ()
) -> Attribute:
    """Spell every record out in full, except inside itself."""
    if _is_plain(attribute) and _definitions(attribute).keys().isdisjoint(enclosing):
        return attribute
    if isinstance(attribute, RecordType):
        name = attribute.type_name
        if name in enclosing:
            return RecordType(name)
        attribute, enclosing = definitions.get(name, attribute), (*enclosing, name)
    old = _parts(attribute)
    new = [_respell(part, definitions, enclosing) for part in old]
    if all(a is b for a, b in zip(old, new, strict=True)):
        return attribute
    return attribute.new(new) if isinstance(attribute, ParametrizedAttribute) else ArrayAttr(new)


@cache
def _complete_fields(record: RecordType) -> tuple[Member, ...]:
    spelled = _rows(record.field_names, record.spelled_field_types)
    return tuple((name, _respell(member, _definitions(record))) for name, member in spelled)


@dataclass
class _RecordReader:
    """Reads the records of one text, each spelling once."""

    enclosing: tuple[str, ...] = ()
    seen: dict[tuple[str, ...], dict[str, RecordType]] = field(
        default_factory=dict[tuple[str, ...], dict[str, RecordType]]
    )
    """For each nest of record names, the spellings met there."""

    def read(self, parser: AttrParser) -> RecordType:
        text, start = parser.lexer.input.content, parser.pos
        parser.parse_punctuation("<")
        name = parser.parse_identifier()
        spellings = self.seen.setdefault((*self.enclosing, name), {})
        for spelling, record in spellings.items():
            if text.startswith(spelling, start):
                seek(parser, start + len(spelling))
                return record
        record = self._read_members(parser, name)
        end = parser.pos + 1
        parser.parse_punctuation(">")
        if _is_bare(record) and name not in self.enclosing:
            record = self._read_elsewhere(parser, name) or record
        if not self.enclosing:
            # Aliases and bare names can leave a record spelled out inside itself.
            record = cast(RecordType, _respell(record, _definitions(record)))
        spellings[text[start:end]] = record
        return record

    def _read_members(self, parser: AttrParser, name: str) -> RecordType:
        def member() -> Member:
            member_name = parser.parse_identifier()
            parser.parse_punctuation(":")
            return member_name, parser.parse_type()

        outer, self.enclosing = self.enclosing, (*self.enclosing, name)
        try:
            len_params = parser.parse_optional_comma_separated_list(parser.Delimiter.PAREN, member)
            packed = parser.parse_optional_punctuation("<") is not None
            fields = parser.parse_optional_comma_separated_list(parser.Delimiter.BRACES, member)
            if packed:
                parser.parse_punctuation(">")
        finally:
            self.enclosing = outer
        return RecordType(name, fields or (), len_params or (), packed)

    def _read_elsewhere(self, parser: AttrParser, name: str) -> RecordType | None:
        """A bare name outside its record means the record that the text defines elsewhere."""
        text, resume = parser.lexer.input.content, parser.pos
        for found in re.finditer(rf"!fir\.type<{re.escape(name)}(?=\s*[<({{])", text):
            if "//" in text[text.rfind("\n", 0, found.start()) + 1 : found.start()]:
                continue
            try:
                seek(parser, found.end())
                return self._read_members(parser, name)
            except ParseError:
                return None  # It uses an alias that is defined later, or is reported in its turn.
            finally:
                seek(parser, resume)
        return None
