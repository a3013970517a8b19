"""Prints any `omp` op in MLIR's custom syntax, by following its templates (see `templates.py`)."""

from collections.abc import Sequence
from typing import Any, cast

from xdsl.dialects.builtin import ArrayAttr, DenseArrayBase, IntegerAttr
from xdsl.ir import Attribute, Region
from xdsl.printer import Printer

from xomp.dialects.omp.base import SEGMENT_SIZES, OpenMPOp, RegionOp
from xomp.dialects.omp.spellings import spelling_of
from xomp.dialects.omp.templates import (
    Each,
    Field,
    Maybe,
    Template,
    Text,
    clauses_of,
    compile_template,
    required_fields,
)


class OpWriter:
    """Prints one op. Where a method takes a `row`, it is the position in the enclosing list."""

    def __init__(self, op: OpenMPOp, printer: Printer) -> None:
        self.op = op
        self.printer = printer
        self.definition = op.get_irdl_definition()
        self.regions = {name for name, _ in self.definition.regions}
        self.unprinted = {
            name: value
            for name, value in op.properties.items()
            if name != SEGMENT_SIZES and not self.is_default(name)
        }

    def is_default(self, name: str) -> bool:
        known = self.definition.properties.get(name)
        return known is not None and self.op.properties[name] == known.default_value

    def write(self) -> None:
        self.sequence(compile_template(self.op.FORMAT), None)

    def sequence(self, template: Template, row: int | None) -> None:
        for part in template:
            match part:
                case Text(text):
                    self.printer.print_string(text)
                case Maybe(parts):
                    if self.is_set(parts, row):
                        self.sequence(parts, row)
                case Each(parts):
                    self.rows(parts)
                case Field("clauses"):
                    for clause in clauses_of(type(self.op)).values():
                        if self.is_set(clause, None):
                            self.printer.print_string(" ")
                            self.sequence(clause, None)
                case Field("attributes" | "keyword_attributes"):
                    self.printer.print_op_attributes(
                        dict(sorted({**self.unprinted, **self.op.attributes}.items())),
                        print_keyword=part.name == "keyword_attributes",
                    )
                case Field():
                    self.field(part, row)

    def rows(self, template: Template) -> None:
        count = max(len(self.column(field)) for field in required_fields(template))
        self.printer.print_list(range(count), lambda row: self.sequence(template, row))
        # An array whose items were all left out has been said in full, too.
        for part in template:
            if isinstance(part, Maybe):
                for field in required_fields(part.parts):
                    self.unprinted.pop(field.name, None)

    def is_set(self, template: Template, row: int | None) -> bool:
        return any(self.items(field, row) for field in required_fields(template))

    def column(self, field: Field) -> Sequence[Any]:
        """All that a field holds. An item of a dense array that is left out is None."""
        op, name = self.op, field.name
        if name in self.regions:
            region: Region = getattr(op, name)
            return (region,) if region.first_block else ()
        if name not in self.definition.properties:
            return (
                cast(RegionOp, op).block_args(name) if field.directive == "arg" else op.clause(name)
            )
        value = op.properties.get(name)
        if value is None or self.is_default(name):
            return ()
        if isinstance(value, ArrayAttr):
            return cast(ArrayAttr[Attribute], value).data
        if isinstance(value, DenseArrayBase) and (dense := spelling_of(type(op), field).dense):
            element, absent = dense
            numbers = cast(Sequence[int], value.get_values())
            return [None if n == absent else IntegerAttr(n, element) for n in numbers]
        return (op.properties[name],)

    def items(self, field: Field, row: int | None) -> list[Any]:
        column = self.column(field)
        shown = column if row is None else column[row : row + 1]
        return [item for item in shown if item is not None]

    def field(self, field: Field, row: int | None) -> None:
        printer, items = self.printer, self.items(field, row)
        if field.name in self.regions:
            printer.print_region(
                getattr(self.op, field.name),
                print_entry_block_args=not self.op.bound_clauses(),
                print_block_terminators=field.directive != "unterminated",
            )
        elif field.name in self.definition.properties:
            self.unprinted.pop(field.name, None)
            for item in items:
                spelling_of(type(self.op), field).print(printer, item)
        elif field.directive in ("type", "shared_type"):
            typed = items[:1] if field.directive == "shared_type" else items
            printer.print_list((value.type for value in typed), printer.print_attribute)
        else:
            printer.print_list(items, printer.print_ssa_value)
