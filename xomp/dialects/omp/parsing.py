"""Reads any `omp` op in MLIR's custom syntax, by following its templates (see `templates.py`)."""

from collections import defaultdict
from collections.abc import Callable
from typing import Generic

from typing_extensions import TypeVar
from xdsl.dialects.builtin import ArrayAttr, DenseArrayBase, IndexType, IntegerAttr, UnitAttr
from xdsl.ir import Attribute, Block, OpResult, Region, SSAValue
from xdsl.irdl import OptionalDef, VariadicDef
from xdsl.parser import Parser, UnresolvedOperand

from xomp.dialects.extend import define_value, peek
from xomp.dialects.omp.attributes import ScheduleModifierAttr
from xomp.dialects.omp.base import SEGMENT_SIZES, OpenMPOp, RegionOp
from xomp.dialects.omp.enums import ScheduleModifier
from xomp.dialects.omp.spellings import spelling_of
from xomp.dialects.omp.target_ops import MapInfoOp
from xomp.dialects.omp.templates import (
    Each,
    Field,
    Maybe,
    Part,
    Template,
    Text,
    clauses_of,
    compile_template,
)
from xomp.dialects.omp.thread_ops import TerminatorOp

_Op = TypeVar("_Op", bound=OpenMPOp)
_Item = TypeVar("_Item")


class OpReader(Generic[_Op]):
    """Collects the fields of one op from its text, then builds it."""

    def __init__(self, kind: type[_Op], parser: Parser) -> None:
        self.kind = kind
        self.parser = parser
        self.start = parser.pos
        self.definition = kind.get_irdl_definition()
        self.operand_defs = dict(self.definition.operands)
        self.operands = defaultdict[str, list[UnresolvedOperand]](list)
        self.types = defaultdict[str, list[Attribute]](list)
        self.arguments = defaultdict[str, list[Parser.UnresolvedArgument]](list)
        self.properties: dict[str, Attribute] = {}
        self.attributes: dict[str, Attribute] = {}
        self.regions: dict[str, Region] = {}
        self.unwritten_type: Attribute | None = None
        """The type of the operands that have none written beside them."""
        self.row: dict[Field, Attribute] | None = None
        """Inside a list, the property values of the current item."""

    def read(self) -> _Op:
        self.sequence(compile_template(self.kind.FORMAT), optional=False)
        self.read_lone_simd_modifier()
        try:
            return self.kind.build(
                operands=[self.resolve(name) for name in self.operand_defs],
                result_types=[
                    self.types[name] or self.kind.fixed_type(name)
                    for name, _ in self.definition.results
                ],
                properties=self.properties,
                attributes=self.attributes,
                regions=[self.regions.get(name) or Region() for name, _ in self.definition.regions],
            )
        except ValueError as error:
            self.parser.raise_error(str(error), self.start)

    def sequence(self, template: Template, *, optional: bool) -> bool:
        """Read a template. An optional one may be missing, but not unfinished."""
        for part in template:
            if isinstance(part, Text):
                for token in part.tokens:
                    if self.parser.parse_optional_characters(token) is None:
                        return self.missing(f"'{token}'", optional)
                    optional = False
            elif self.part(part):
                optional = False
            elif isinstance(part, Field):
                return self.missing(self.describe(part), optional)
        return True

    def missing(self, what: str, optional: bool) -> bool:
        if not optional:
            self.parser.raise_error(f"expected {what} in '{self.kind.name}'")
        return False

    def describe(self, field: Field) -> str:
        if field.directive in ("type", "shared_type"):
            return f"the type of '{field.name}'"
        if field.directive == "arg":
            return f"a region argument for '{field.name}'"
        return f"a value for '{field.name}'"

    def part(self, part: Part) -> bool:
        match part:
            case Maybe(parts):
                return self.sequence(parts, optional=True)
            case Each(parts):
                self.rows(parts)
            case Field("clauses"):
                self.clauses()
            case Field("attributes"):
                self.dictionary(self.parser.parse_optional_attr_dict())
            case Field("keyword_attributes"):
                found = self.parser.parse_optional_attr_dict_with_keyword()
                self.dictionary(dict(found.data) if found else {})
            case Field():
                return self.field(part)
            case Text():
                pass
        return True

    def clauses(self) -> None:
        clauses = clauses_of(self.kind)
        seen: set[str] = set()
        while (keyword := peek(self.parser)) in clauses:
            if keyword in seen:
                self.parser.raise_error(f"the '{keyword}' clause can appear at most once")
            seen.add(keyword)
            self.sequence(clauses[keyword], optional=False)

    def dictionary(self, entries: dict[str, Attribute]) -> None:
        for name, value in entries.items():
            if name in self.properties:
                self.parser.raise_error(f"'{name}' is given twice", self.start)
            if name != SEGMENT_SIZES:
                known = name in self.definition.properties
                (self.properties if known else self.attributes)[name] = value

    def rows(self, template: Template) -> None:
        """Read a list, and make an array of each property that its items show."""

        def read_row() -> dict[Field, Attribute]:
            row = self.row = {}
            self.sequence(template, optional=False)
            self.row = None
            return row

        rows = self.parser.parse_comma_separated_list(self.parser.Delimiter.NONE, read_row)
        for field in dict.fromkeys(field for row in rows for field in row):
            items = [row.get(field) for row in rows]
            if dense := spelling_of(self.kind, field).dense:
                element, absent = dense
                numbers = [i.value.data if isinstance(i, IntegerAttr) else absent for i in items]
                self.properties[field.name] = DenseArrayBase.from_list(element, numbers)
            else:
                self.properties[field.name] = ArrayAttr(item for item in items if item is not None)

    def field(self, field: Field) -> bool:
        parser, name = self.parser, field.name
        match field.directive:
            case "type":
                return self.values(name, self.types[name], parser.parse_optional_type)
            case "shared_type":
                self.unwritten_type = parser.parse_optional_type()
                return self.unwritten_type is not None
            case "arg":
                return self.values(
                    name, self.arguments[name], lambda: parser.parse_optional_argument(False)
                )
            case "index":
                self.unwritten_type = IndexType()
            case _:
                pass
        if name in self.operand_defs:
            return self.values(name, self.operands[name], parser.parse_optional_unresolved_operand)
        if name not in self.definition.properties:
            self.regions[name] = self.region(terminate=field.directive == "unterminated")
        elif (value := spelling_of(self.kind, field).parse(parser)) is None:
            return False
        elif self.row is None:
            self.properties[name] = value
        else:
            self.row[field] = value
        return True

    def values(self, name: str, into: list[_Item], parse: Callable[[], _Item | None]) -> bool:
        """Read one item, or several where the operand group `name` can hold them."""
        if (first := parse()) is None:
            return False
        into.append(first)
        group = self.operand_defs.get(name)
        if (
            self.row is None
            and isinstance(group, VariadicDef)
            and not isinstance(group, OptionalDef)
        ):
            while self.parser.parse_optional_punctuation(","):
                into.append(self.parser.expect(parse, f"expected one more item of '{name}'"))
        return True

    def operand_types(self, name: str) -> list[Attribute]:
        operands = self.operands[name]
        if self.types[name] or not operands:
            return self.types[name]
        return [self.unwritten_type or self.kind.fixed_type(name)] * len(operands)

    def resolve(self, name: str) -> list[SSAValue]:
        operands, types = self.operands[name], self.operand_types(name)
        if len(operands) != len(types):
            self.parser.raise_error(f"expected {len(operands)} types for '{name}'", self.start)
        return list(self.parser.resolve_operands(operands, types, self.start))

    def region(self, *, terminate: bool) -> Region:
        arguments: list[Parser.Argument] = []
        untyped: dict[int, Parser.Argument] = {}
        for name in self.kind.bound_clauses():
            operands, names = self.resolve(name), self.arguments[name]
            if len(operands) != len(names):
                self.parser.raise_error(f"expected one region argument for each of '{name}'")
            for operand, argument in zip(operands, names, strict=True):
                if _may_stand_for_box(operand):
                    untyped[len(arguments) + len(untyped)] = argument.resolve(operand.type)
                else:
                    arguments.append(argument.resolve(operand.type))
        region = self.parser.parse_region(arguments if arguments or untyped else None)
        for index, argument in untyped.items():
            self.define_from_uses(region, index, argument)
        if issubclass(self.kind, RegionOp) and not region.blocks:
            region.add_block(Block())
        # MLIR's tests write a construct that does nothing as `{}`.
        block = region.last_block
        if block and (terminate or block.is_empty) and not isinstance(block.last_op, TerminatorOp):
            block.add_op(TerminatorOp.of())
        return region

    def define_from_uses(self, region: Region, index: int, argument: Parser.Argument) -> None:
        """Add a region argument that was left undefined, with the type that its uses gave it."""
        name = argument.name.text[1:]
        uses = self.parser.forward_ssa_references.get(name, {})
        type = uses[0].type if 0 in uses else argument.type
        value = region.blocks[0].insert_arg(type, index)
        define_value(self.parser, argument, value)
        del self.parser.ssa_values[name]

    def read_lone_simd_modifier(self) -> None:
        """In `schedule(static, simd)`, `simd` stands where the other modifiers do."""
        if self.properties.get("schedule_mod") == ScheduleModifierAttr(ScheduleModifier.SIMD):
            del self.properties["schedule_mod"]
            self.properties["schedule_simd"] = UnitAttr()


def _may_stand_for_box(operand: SSAValue) -> bool:
    """Whether this maps a descriptor, whose region argument may be a box, not a reference to it."""
    source = operand.op if isinstance(operand, OpResult) else None
    return isinstance(source, MapInfoOp) and source.var_type.name in ("fir.box", "fir.class")
