"""What the operands, results and properties of FIR's ops may be.

Some properties have a shorter spelling in an op's custom syntax than in an attribute dictionary,
such as `base_addr` for `0 : i32`. Their constraints are `Spelled`, and `syntax.py` defers to them.
"""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from types import UnionType
from typing import Any, Self, TypeVar, cast

from xdsl.dialects import builtin
from xdsl.dialects.builtin import ArrayAttr, DenseArrayBase, IntegerAttr, StringAttr
from xdsl.ir import Attribute, Data, TypeAttribute
from xdsl.irdl import AttrConstraint
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.utils.exceptions import VerifyException

from . import types
from .queries import box_of, has_dynamic_size, is_assumed_rank, rank_of
from .records import RecordType

_A = TypeVar("_A", bound=Attribute)
_D = TypeVar("_D", bound=Data[Any])


def require(condition: object, message: str) -> None:
    """Fail verification with `message` unless `condition` holds."""
    if not condition:
        raise VerifyException(message)


class _Check(AttrConstraint[_A]):
    @abstractmethod
    def accepts(self, attr: Attribute) -> bool: ...

    @abstractmethod
    def describe(self) -> str: ...

    def verify(self, attr: Attribute, constraint_context: object) -> None:
        if not self.accepts(attr):
            raise VerifyException(f"expected {self.describe()}, but got {attr}")

    def mapping_type_vars(self, type_var_mapping: Mapping[Any, Any]) -> Self:
        return self


@dataclass(frozen=True)
class Is(_Check[Attribute]):
    """An instance of `classes` that also meets `condition`, if there is one."""

    description: str
    classes: type | UnionType
    condition: Callable[[Any], object] | None = None

    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, self.classes) and (not self.condition or bool(self.condition(attr)))

    def describe(self) -> str:
        return self.description


class Spelled(_Check[_A]):
    """A constraint on a property that also says how custom syntax spells the property."""

    @abstractmethod
    def parse(self, parser: Parser) -> _A | None:
        """Read the property, or return None if the text does not start with one."""

    @abstractmethod
    def print(self, printer: Printer, attr: _A) -> None: ...


class AnyType(Spelled[Attribute]):
    """A property that is a type."""

    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, TypeAttribute)

    def describe(self) -> str:
        return "a type"

    def parse(self, parser: Parser) -> Attribute | None:
        return parser.parse_optional_type()

    def print(self, printer: Printer, attr: Attribute) -> None:
        printer.print_attribute(attr)


class _Text(Spelled[StringAttr]):
    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, StringAttr)

    def describe(self) -> str:
        return "a string"


class SymbolName(_Text):
    """A string, spelled `@name`."""

    def parse(self, parser: Parser) -> StringAttr | None:
        return parser.parse_optional_symbol_name()

    def print(self, printer: Printer, attr: StringAttr) -> None:
        printer.print_symbol_name(attr.data)


@dataclass(frozen=True)
class Word(_Text):
    """A string, spelled without quotes unless `quoted`."""

    quoted: bool = False

    def parse(self, parser: Parser) -> StringAttr | None:
        word = parser.parse_optional_identifier_or_str_literal()
        return None if word is None else StringAttr(word)

    def print(self, printer: Printer, attr: StringAttr) -> None:
        if self.quoted:
            printer.print_attribute(attr)
        else:
            printer.print_identifier_or_string_literal(attr.data)


@dataclass(frozen=True)
class Number(Spelled[IntegerAttr]):
    """An integer of a fixed type, spelled without the type."""

    type: builtin.IntegerType

    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, IntegerAttr) and cast(IntegerAttr, attr).type == self.type

    def describe(self) -> str:
        return f"an integer of type {self.type}"

    def parse(self, parser: Parser) -> IntegerAttr | None:
        value = parser.parse_optional_integer()
        return None if value is None else IntegerAttr(value, self.type)

    def print(self, printer: Printer, attr: IntegerAttr) -> None:
        printer.print_int(attr.value.data)


@dataclass(frozen=True)
class Keyword(Number):
    """An integer that stands for a member of `enum`, spelled as the member's name."""

    enum: type[IntEnum]
    quoted: bool = False

    def _values(self) -> dict[str, int]:
        return {member.name.lower(): member.value for member in self.enum}

    def accepts(self, attr: Attribute) -> bool:
        return super().accepts(attr) and cast(IntegerAttr, attr).value.data in set(self.enum)

    def describe(self) -> str:
        return " or ".join(self._values())

    def parse(self, parser: Parser) -> IntegerAttr | None:
        start = parser.pos
        value = self._values().get(parser.parse_optional_identifier_or_str_literal() or "")
        if value is None:
            parser.raise_error(f"expected {self.describe()}", start)
        return IntegerAttr(value, self.type)

    def print(self, printer: Printer, attr: IntegerAttr) -> None:
        word = self.enum(attr.value.data).name.lower()
        printer.print_string(f'"{word}"' if self.quoted else word)


@dataclass(frozen=True)
class Numbers(Spelled[DenseArrayBase[builtin.IntegerType]]):
    """A dense array of integers, spelled `[1, 2]`."""

    type: builtin.IntegerType

    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, DenseArrayBase) and attr.parameters[0] == self.type

    def describe(self) -> str:
        return f"an array<{self.type}>"

    def parse(self, parser: Parser) -> DenseArrayBase[builtin.IntegerType]:
        values = parser.parse_comma_separated_list(parser.Delimiter.SQUARE, parser.parse_integer)
        for value in values:
            self.type.verify_value(value)
        return DenseArrayBase.from_list(self.type, values)

    def print(self, printer: Printer, attr: DenseArrayBase[builtin.IntegerType]) -> None:
        printer.print_string(str(list(attr.get_values())))


@dataclass(frozen=True)
class Stripped(Spelled[_D]):
    """A dialect's attribute, spelled without its `#name`."""

    attribute: type[_D]

    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, self.attribute)

    def describe(self) -> str:
        return f"a #{self.attribute.name}"

    def parse(self, parser: Parser) -> _D:
        return self.attribute.new(self.attribute.parse_parameter(parser))

    def print(self, printer: Printer, attr: _D) -> None:
        attr.print_parameter(printer)


def _is_constant_size_aggregate(reference: types.WrapperType) -> bool:
    data = reference.element_type
    aggregate = isinstance(data, types.SequenceType | types.CharacterType | RecordType)
    return aggregate and not has_dynamic_size(data)


TYPE = AnyType()
ARRAY = ArrayAttr[Attribute]
SYMBOLS = ArrayAttr[builtin.SymbolRefAttr]
UI32 = builtin.IntegerType(32, builtin.Signedness.UNSIGNED)
UI64 = builtin.IntegerType(64, builtin.Signedness.UNSIGNED)

INTEGER = Is("an integer", types.AnyInteger)
COMPLEX = Is("a complex number", builtin.ComplexType)
COORDINATE = Is("an index or a field", types.AnyInteger | types.FieldType | types.LenType)
COMPOSITE = Is(
    "an aggregate",
    RecordType
    | types.SequenceType
    | types.VectorType
    | types.CharacterType
    | builtin.ComplexType
    | builtin.TupleType,
)
REFERENCE = Is("a reference", types.AnyReference)
REF_OR_LLVM_PTR = Is("a !fir.ref or !fir.llvm_ptr", types.ReferenceType | types.LLVMPointerType)
CODE_OR_DATA = Is("a reference or a function", types.AnyReference | builtin.FunctionType)
AGGREGATE_REFERENCE = Is(
    "a reference to an array, string or record of constant size",
    types.AnyReference,
    _is_constant_size_aggregate,
)
BOX = Is("a !fir.box or !fir.class", types.BaseBoxType)
ANY_BOX = Is("a box", types.AnyBox)
ARRAY_BOX = Is("the box of an array", types.BaseBoxType, lambda t: rank_of(t) or is_assumed_rank(t))
BOX_OR_ITS_ADDRESS = Is("a box or a reference to one", Attribute, box_of)
REF_OR_BOX = Is(
    "a reference or a box",
    types.ReferenceType | types.HeapType | types.PointerType | types.BaseBoxType,
)
OPTIONAL_ARGUMENT = Is(
    "a reference, a box or a function", types.AnyReference | types.AnyBox | builtin.FunctionType
)
SHAPE = Is("a shape", types.ShapeType | types.ShapeShiftType)
SHAPE_OR_SHIFT = Is("a shape or a shift", types.ShapeType | types.ShapeShiftType | types.ShiftType)
