"""FIR's attributes: Fortran's declared attributes, the tags of SELECT cases, and a few markers."""

from collections.abc import Sequence
from enum import IntEnum, auto
from typing import ClassVar, TypeVar

from xdsl.dialects.builtin import StringAttr, SymbolRefAttr
from xdsl.dialects.utils import BitEnumAttribute, EnumAttribute
from xdsl.ir import (
    Attribute,
    Data,
    OpaqueSyntaxAttribute,
    ParametrizedAttribute,
    SpacedOpaqueSyntaxAttribute,
)
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer
from xdsl.utils.str_enum import StrEnum

_Flag = TypeVar("_Flag", bound=StrEnum)


class FortranVariableFlags(StrEnum):
    ALLOCATABLE = auto()
    ASYNCHRONOUS = auto()
    BIND_C = auto()
    CONTIGUOUS = auto()
    INTENT_IN = auto()
    INTENT_INOUT = auto()
    INTENT_OUT = auto()
    OPTIONAL = auto()
    PARAMETER = auto()
    POINTER = auto()
    TARGET = auto()
    VALUE = auto()
    VOLATILE = auto()
    HOST_ASSOC = auto()
    INTERNAL_ASSOC = auto()
    CRAY_POINTER = auto()
    CRAY_POINTEE = auto()


class FortranProcedureFlags(StrEnum):
    ELEMENTAL = auto()
    PURE = auto()
    NON_RECURSIVE = auto()
    SIMPLE = auto()
    BIND_C = auto()


class FortranInline(StrEnum):
    NO_INLINE = auto()
    ALWAYS_INLINE = auto()
    INLINE_HINT = auto()


class ReduceOperation(StrEnum):
    ADD = auto()
    MULTIPLY = auto()
    AND = auto()
    OR = auto()
    EQV = auto()
    NEQV = auto()
    MAX = auto()
    MIN = auto()
    IAND = auto()
    IOR = auto()
    IEOR = auto()


class PackArrayHeuristics(StrEnum):
    LOOP_ONLY = auto()


class LocalitySpecifierType(StrEnum):
    LOCAL = auto()
    LOCAL_INIT = auto()


class LocationKind(StrEnum):
    BASE = auto()
    INCLUSION = auto()


class BoxField(IntEnum):
    """The members of a descriptor that `fir.box_offset` can address."""

    BASE_ADDR = 0
    DERIVED_TYPE = 1


class LowerBoundModifier(IntEnum):
    """What `fir.rebox_assumed_rank` does to lower bounds."""

    PRESERVE = 0
    ONES = 1
    ZEROES = 2


class _SpacedFlags(Data[frozenset[_Flag]]):
    """Prints a set of flags with a space after each comma, as FIR does."""

    enum_type: ClassVar[type[StrEnum]]
    none_value: ClassVar[str | None]

    def print_parameter(self, printer: Printer) -> None:
        flags = ", ".join(flag for flag in self.enum_type if flag in self.data)
        printer.print_string(f"<{flags or self.none_value or ''}>")


@irdl_attr_definition(init=False)
class FortranVariableFlagsAttr(
    _SpacedFlags[FortranVariableFlags], BitEnumAttribute[FortranVariableFlags]
):
    """The attributes in a variable's declaration."""

    name = "fir.var_attrs"
    none_value = "None"


@irdl_attr_definition(init=False)
class FortranProcedureFlagsAttr(
    _SpacedFlags[FortranProcedureFlags], BitEnumAttribute[FortranProcedureFlags]
):
    """The attributes of a called procedure."""

    name = "fir.proc_attrs"
    none_value = "none"


@irdl_attr_definition(init=False)
class FortranInlineAttr(_SpacedFlags[FortranInline], BitEnumAttribute[FortranInline]):
    """A `!DIR$ INLINE` directive, or one of its kin, on a call."""

    name = "fir.inline_attrs"
    none_value = "none"


@irdl_attr_definition(init=False)
class ReduceAttr(_SpacedFlags[ReduceOperation], BitEnumAttribute[ReduceOperation]):
    """The operator of a DO CONCURRENT reduction."""

    name = "fir.reduce_attr"


@irdl_attr_definition(init=False)
class PackArrayHeuristicsAttr(
    _SpacedFlags[PackArrayHeuristics], BitEnumAttribute[PackArrayHeuristics]
):
    """When repacking an array is thought to pay."""

    name = "fir.pack_array_heuristics"
    none_value = "none"


@irdl_attr_definition
class LocalitySpecifierTypeAttr(Data[LocalitySpecifierType], OpaqueSyntaxAttribute):
    """Whether a DO CONCURRENT variable is LOCAL or LOCAL_INIT."""

    name = "fir.locality_specifier_type"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> LocalitySpecifierType:
        with parser.in_braces():
            parser.parse_keyword("type")
            parser.parse_punctuation("=")
            return parser.parse_str_enum(LocalitySpecifierType)

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f"{{type = {self.data}}}")


@irdl_attr_definition
class LocationKindAttr(EnumAttribute[LocationKind], SpacedOpaqueSyntaxAttribute):
    """Whether a location is a statement's own, or that of the INCLUDE line that brought it in."""

    name = "fir.loc_kind"


@irdl_attr_definition
class LocationKindArrayAttr(Data[tuple[LocationKind, ...]], OpaqueSyntaxAttribute):
    """The kind of each part of a fused location."""

    name = "fir.loc_kind_array"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> tuple[LocationKind, ...]:
        def kind() -> LocationKind:
            return parser.parse_str_enum(LocationKind)

        return tuple(parser.parse_comma_separated_list(parser.Delimiter.SQUARE, kind))

    def print_parameter(self, printer: Printer) -> None:
        with printer.in_square_brackets():
            printer.print_list(self.data, lambda kind: printer.print_string(f" {kind}"))


@irdl_attr_definition
class UseRenameAttr(ParametrizedAttribute):
    """`local_name => symbol` in a USE statement."""

    name = "fir.use_rename"

    local_name: StringAttr
    symbol: SymbolRefAttr


@irdl_attr_definition
class OpenACCSafeTempArrayCopyAttr(ParametrizedAttribute):
    """Asks that an array be repacked only where OpenACC allows it."""

    name = "fir.acc_safe_temp_array_copy"


@irdl_attr_definition
class OpenMPSafeTempArrayCopyAttr(ParametrizedAttribute):
    """Asks that an array be repacked only where OpenMP allows it."""

    name = "fir.omp_safe_temp_array_copy"


@irdl_attr_definition
class PointIntervalAttr(ParametrizedAttribute):
    """`CASE (value)`"""

    name = "fir.point"


@irdl_attr_definition
class ClosedIntervalAttr(ParametrizedAttribute):
    """`CASE (lower:upper)`"""

    name = "fir.interval"


@irdl_attr_definition
class LowerBoundAttr(ParametrizedAttribute):
    """`CASE (lower:)`"""

    name = "fir.lower"


@irdl_attr_definition
class UpperBoundAttr(ParametrizedAttribute):
    """`CASE (:upper)`"""

    name = "fir.upper"


class TypeGuardAttr(ParametrizedAttribute):
    """A guard of SELECT TYPE."""

    type: Attribute

    @classmethod
    def parse_parameters(cls, parser: AttrParser) -> Sequence[Attribute]:
        with parser.in_angle_brackets():
            return (parser.parse_type(),)


@irdl_attr_definition(init=False)
class ExactTypeAttr(TypeGuardAttr):
    """`TYPE IS (type)`"""

    name = "fir.type_is"


@irdl_attr_definition(init=False)
class SubclassAttr(TypeGuardAttr):
    """`CLASS IS (type)`"""

    name = "fir.class_is"
