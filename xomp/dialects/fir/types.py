"""FIR's types, apart from records (`records.py`).

They fall into four groups: Fortran's intrinsic types, addresses, boxes (an address with what is
needed to use it), and the bookkeeping values that describe an array's shape or name a field.
Integers, reals and complex numbers are MLIR's builtin types.
"""

import re
from collections.abc import Iterable, Sequence

from xdsl.dialects import builtin
from xdsl.dialects.builtin import ArrayAttr, IntAttr, NoneAttr
from xdsl.ir import Attribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer
from xdsl.utils.exceptions import VerifyException

from xomp.dialects.extend import seek

from .interned import FIRType

_UNKNOWN = -1
_EXTENT = re.compile(r"\s*(\d+|\?)\s*x")


def _pack(size: int | None) -> IntAttr:
    return IntAttr(_UNKNOWN if size is None else size)


def _unpack(size: IntAttr) -> int | None:
    return None if size.data == _UNKNOWN else size.data


def _spell(size: int | None) -> str:
    return "?" if size is None else str(size)


def _parse_natural(parser: AttrParser) -> IntAttr:
    return IntAttr(parser.parse_integer(allow_boolean=False, allow_negative=False))


class _NumberedType(FIRType):
    """A type whose one parameter is a number."""

    number: IntAttr

    def __init__(self, number: int):
        super().__init__(IntAttr(number))

    @classmethod
    def parse_unchecked(cls, parser: AttrParser) -> Sequence[Attribute]:
        with parser.in_angle_brackets():
            return (_parse_natural(parser),)

    def print_parameters(self, printer: Printer) -> None:
        printer.print_string(f"<{self.number.data}>")


class KindedType(_NumberedType):
    """A type that is told from its like by a Fortran kind, which is a size in bytes."""

    @property
    def kind(self) -> int:
        return self.number.data


class RankedType(_NumberedType):
    """A description of an array's dimensions."""

    @property
    def rank(self) -> int:
        return self.number.data


class WrapperType(FIRType):
    """A type that is made from one other type."""

    element_type: Attribute

    def __init__(self, element_type: Attribute):
        super().__init__(element_type)

    @classmethod
    def parse_unchecked(cls, parser: AttrParser) -> Sequence[Attribute]:
        with parser.in_angle_brackets():
            return (parser.parse_type(),)

    def accepts(self, element: Attribute) -> bool:
        """Whether this type can be made from `element`."""
        return True

    def verify(self) -> None:
        if not self.accepts(self.element_type):
            raise VerifyException(f"cannot build a !{self.name} of {self.element_type}")


class MaybeVolatileType(WrapperType):
    """A wrapper that can mark what it leads to as VOLATILE."""

    volatility: IntAttr

    def __init__(self, element_type: Attribute, volatile: bool = False):
        FIRType.__init__(self, element_type, IntAttr(int(volatile)))

    @property
    def is_volatile(self) -> bool:
        return bool(self.volatility.data)

    @classmethod
    def parse_unchecked(cls, parser: AttrParser) -> Sequence[Attribute]:
        with parser.in_angle_brackets():
            element = parser.parse_type()
            if volatile := parser.parse_optional_punctuation(",") is not None:
                parser.parse_keyword("volatile")
        return element, IntAttr(int(volatile))

    def print_parameters(self, printer: Printer) -> None:
        with printer.in_angle_brackets():
            printer.print_attribute(self.element_type)
            if self.is_volatile:
                printer.print_string(", volatile")


# Intrinsic types and arrays


@irdl_attr_definition(init=False)
class IntegerType(KindedType):
    """An INTEGER by kind. Flang itself uses the builtin integers."""

    name = "fir.int"


@irdl_attr_definition(init=False)
class UnsignedType(KindedType):
    """An UNSIGNED by kind."""

    name = "fir.unsigned"


@irdl_attr_definition(init=False)
class LogicalType(KindedType):
    """A LOGICAL as it is stored. Conditions are `i1`."""

    name = "fir.logical"


@irdl_attr_definition(init=False)
class CharacterType(FIRType):
    """A string: `!fir.char<KIND,LENGTH>`, where the length is `?` if unknown and omitted if 1."""

    name = "fir.char"

    kind_attr: IntAttr
    length_attr: IntAttr

    def __init__(self, kind: int, length: int | None = 1):
        super().__init__(IntAttr(kind), _pack(length))

    @property
    def kind(self) -> int:
        return self.kind_attr.data

    @property
    def length(self) -> int | None:
        """The number of characters, or None if only known at run time."""
        return _unpack(self.length_attr)

    @classmethod
    def parse_unchecked(cls, parser: AttrParser) -> Sequence[Attribute]:
        with parser.in_angle_brackets():
            kind = _parse_natural(parser)
            if not parser.parse_optional_punctuation(","):
                return kind, IntAttr(1)
            unknown = parser.parse_optional_punctuation("?")
            return kind, _pack(None) if unknown else _parse_natural(parser)

    def print_parameters(self, printer: Printer) -> None:
        length = "" if self.length == 1 else f",{_spell(self.length)}"
        printer.print_string(f"<{self.kind}{length}>")


@irdl_attr_definition(init=False)
class SequenceType(WrapperType):
    """An array in column-major order: `!fir.array<10x?xf32>`, or `!fir.array<*:f32>`."""

    name = "fir.array"

    extents: ArrayAttr[IntAttr]
    layout_map: builtin.AffineMapAttr | NoneAttr

    def __init__(self, shape: Iterable[int | None], element_type: Attribute):
        FIRType.__init__(self, element_type, ArrayAttr(map(_pack, shape)), NoneAttr())

    @property
    def shape(self) -> tuple[int | None, ...]:
        """The extents, fastest first; None where unknown. Empty for an assumed rank."""
        return tuple(map(_unpack, self.extents.data))

    @property
    def rank(self) -> int:
        return len(self.extents.data)

    @property
    def is_assumed_rank(self) -> bool:
        return not self.extents.data

    @property
    def has_constant_shape(self) -> bool:
        return not self.is_assumed_rank and None not in self.shape

    def accepts(self, element: Attribute) -> bool:
        return not isinstance(
            element, Bookkeeping | AnyBox | HeapType | PointerType | ReferenceType | SequenceType
        )

    @classmethod
    def parse_unchecked(cls, parser: AttrParser) -> Sequence[Attribute]:
        extents: list[IntAttr] = []
        with parser.in_angle_brackets():
            if parser.parse_optional_punctuation("*"):
                parser.parse_punctuation(":")
            else:
                # Read from the text: the lexer would take `0x3` for a hexadecimal number.
                position = parser.pos
                while extent := _EXTENT.match(parser.lexer.input.content, position):
                    extents.append(_pack(None if extent[1] == "?" else int(extent[1])))
                    position = extent.end()
                seek(parser, position)
            element = parser.parse_type()
            has_layout = parser.parse_optional_punctuation(",")
            layout = parser.parse_attribute() if has_layout else NoneAttr()
        return element, ArrayAttr(extents), layout

    def print_parameters(self, printer: Printer) -> None:
        with printer.in_angle_brackets():
            printer.print_string("".join(f"{_spell(extent)}x" for extent in self.shape) or "*:")
            printer.print_attribute(self.element_type)
            if not isinstance(self.layout_map, NoneAttr):
                printer.print_string(", ")
                printer.print_attribute(self.layout_map)


@irdl_attr_definition(init=False)
class VectorType(WrapperType):
    """A machine vector: `!fir.vector<4:f32>`."""

    name = "fir.vector"

    length_attr: IntAttr

    def __init__(self, length: int, element_type: Attribute):
        FIRType.__init__(self, element_type, IntAttr(length))

    @property
    def length(self) -> int:
        return self.length_attr.data

    def accepts(self, element: Attribute) -> bool:
        return isinstance(element, AnyInteger | builtin.AnyFloat)

    @classmethod
    def parse_unchecked(cls, parser: AttrParser) -> Sequence[Attribute]:
        with parser.in_angle_brackets():
            length = _parse_natural(parser)
            parser.parse_punctuation(":")
            return parser.parse_type(), length

    def print_parameters(self, printer: Printer) -> None:
        with printer.in_angle_brackets():
            printer.print_string(f"{self.length}:")
            printer.print_attribute(self.element_type)


# Addresses


@irdl_attr_definition(init=False)
class ReferenceType(MaybeVolatileType):
    """The address of a variable."""

    name = "fir.ref"

    def accepts(self, element: Attribute) -> bool:
        return not isinstance(element, Bookkeeping | ReferenceType)


class _DataAddressType(WrapperType):
    def accepts(self, element: Attribute) -> bool:
        return not isinstance(
            element, Bookkeeping | AnyBox | HeapType | PointerType | ReferenceType
        )


@irdl_attr_definition(init=False)
class PointerType(_DataAddressType):
    """The address that a POINTER holds."""

    name = "fir.ptr"


@irdl_attr_definition(init=False)
class HeapType(_DataAddressType):
    """The address of heap storage, such as an ALLOCATABLE holds."""

    name = "fir.heap"


@irdl_attr_definition(init=False)
class LLVMPointerType(WrapperType):
    """An address with no Fortran meaning. Unlike the others, it may lead to another address."""

    name = "fir.llvm_ptr"


# Boxes


class BaseBoxType(MaybeVolatileType):
    """A descriptor: an address with its element size, type, bounds and strides."""


@irdl_attr_definition(init=False)
class BoxType(BaseBoxType):
    """The descriptor of an entity whose dynamic type is its declared type."""

    name = "fir.box"

    def accepts(self, element: Attribute) -> bool:
        return not isinstance(element, BaseBoxType)


@irdl_attr_definition(init=False)
class ClassType(BaseBoxType):
    """The descriptor of a polymorphic entity. `CLASS(*)` is `!fir.class<none>`."""

    name = "fir.class"

    def accepts(self, element: Attribute) -> bool:
        return not isinstance(element, BaseBoxType)


@irdl_attr_definition(init=False)
class BoxCharType(KindedType):
    """A string's address and length."""

    name = "fir.boxchar"


@irdl_attr_definition(init=False)
class BoxProcType(WrapperType):
    """A procedure, with the variables of its host if it is an internal one."""

    name = "fir.boxproc"

    def accepts(self, element: Attribute) -> bool:
        code = element.element_type if isinstance(element, ReferenceType) else element
        return isinstance(code, builtin.FunctionType)


# Bookkeeping


@irdl_attr_definition(init=False)
class ShapeType(RankedType):
    """An extent for each dimension."""

    name = "fir.shape"


@irdl_attr_definition(init=False)
class ShapeShiftType(RankedType):
    """A lower bound and an extent for each dimension."""

    name = "fir.shapeshift"


@irdl_attr_definition(init=False)
class ShiftType(RankedType):
    """A lower bound for each dimension."""

    name = "fir.shift"


@irdl_attr_definition(init=False)
class SliceType(RankedType):
    """A `lower:upper:step` triple for each dimension."""

    name = "fir.slice"


@irdl_attr_definition(init=False)
class TypeDescType(WrapperType):
    """The address of the runtime's description of a type."""

    name = "fir.tdesc"

    def accepts(self, element: Attribute) -> bool:
        return not isinstance(element, Bookkeeping | AnyBox | ReferenceType)


@irdl_attr_definition(init=False)
class FieldType(FIRType):
    """The position of a component in a record."""

    name = "fir.field"


@irdl_attr_definition(init=False)
class LenType(FIRType):
    """The position of a length parameter in a record."""

    name = "fir.len"


@irdl_attr_definition(init=False)
class DummyScopeType(FIRType):
    """One call of a procedure, within which its dummy arguments do not alias."""

    name = "fir.dscope"


@irdl_attr_definition(init=False)
class VoidType(FIRType):
    """No value."""

    name = "fir.void"


AnyInteger = builtin.IntegerType | builtin.IndexType | IntegerType | UnsignedType
AnyReference = ReferenceType | HeapType | PointerType | LLVMPointerType
AnyBox = BoxType | ClassType | BoxCharType | BoxProcType
Bookkeeping = RankedType | FieldType | LenType | TypeDescType
