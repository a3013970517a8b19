"""The enumerations, attributes and types of the `omp` dialect.

Most attributes hold one keyword, which `attribute.data` gives as an enum member.
"""

from abc import ABC
from collections.abc import Sequence
from enum import Flag, StrEnum
from typing import Any, ClassVar, Generic, cast, get_args

from typing_extensions import TypeVar
from xdsl.dialects.builtin import I32, BoolAttr, IntegerAttr, NoneAttr, i32
from xdsl.ir import (
    Attribute,
    Data,
    OpaqueSyntaxAttribute,
    ParametrizedAttribute,
    SpacedOpaqueSyntaxAttribute,
    TypeAttribute,
)
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from xomp.dialects.omp import enums

_Keyword = TypeVar("_Keyword", bound=StrEnum)
_Flags = TypeVar("_Flags", bound=Flag)


class EnumAttr(Data[_Keyword], OpaqueSyntaxAttribute, ABC, Generic[_Keyword]):
    """One keyword of an enumeration: `#omp<schedulekind static>`."""

    AROUND: ClassVar[tuple[str, str]] = (" ", "")

    @classmethod
    def keywords(cls) -> type[_Keyword]:
        return get_args(vars(cls)["__orig_bases__"][0])[0]

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> _Keyword:
        before, after = cls.AROUND
        for word in before.replace("{", "{ ").split():
            parser.parse_characters(word)
        keyword = cls.keywords()(parser.parse_keyword_in(tuple(cls.keywords())))
        if after:
            parser.parse_characters(after)
        return keyword

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(self.data.value.join(self.AROUND))


class ParenthesizedEnumAttr(EnumAttr[_Keyword], ABC, Generic[_Keyword]):
    """One keyword, in parentheses: `#omp<variable_capture_kind(ByRef)>`."""

    AROUND: ClassVar[tuple[str, str]] = ("(", ")")


class FlagsEnumAttr(Data[_Flags], SpacedOpaqueSyntaxAttribute, ABC, Generic[_Flags]):
    """A set of keywords: `#omp<clause_map_flags to|from>`."""

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> _Flags:
        kind: type[_Flags] = get_args(vars(cls)["__orig_bases__"][0])[0]
        members = {name.lower(): flag for name, flag in kind.__members__.items()}
        flags = members[parser.parse_keyword_in(members)]
        while parser.parse_optional_punctuation("|"):
            flags |= members[parser.parse_keyword_in(members)]
        return flags

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(str(self.data.name).lower())


class StructAttr(ParametrizedAttribute, ABC):
    """`<key = value, ...>`, in any order. A key that is left out holds `NoneAttr`."""

    @classmethod
    def parse_parameters(cls, parser: AttrParser) -> Sequence[Attribute]:
        fields = dict(cls.get_irdl_definition().parameters)
        values: dict[str, Attribute] = dict.fromkeys(fields, NoneAttr())

        def parse_field() -> None:
            key = parser.parse_keyword_in(fields)
            parser.parse_punctuation("=")
            constraint = fields[key].constr
            (kind,) = (constraint.get_bases() or set()) - {NoneAttr}
            if issubclass(kind, EnumAttr):
                values[key] = kind.new(cast(Any, kind).parse_parameter(parser))
            elif constraint.verifies(BoolAttr.from_bool(True)):
                values[key] = BoolAttr.from_bool(parser.parse_boolean())
            else:
                values[key] = IntegerAttr(parser.parse_integer(allow_boolean=False), i32)

        parser.parse_comma_separated_list(parser.Delimiter.ANGLE, parse_field)
        return tuple(values.values())

    def print_parameters(self, printer: Printer) -> None:
        def print_field(key: str) -> None:
            value = getattr(self, key)
            printer.print_string(f"{key} = ")
            if isinstance(value, EnumAttr):
                value.print_parameter(printer)
            else:
                value.print_without_type(printer)

        keys = (key for key, _ in self.get_irdl_definition().parameters)
        with printer.in_angle_brackets():
            printer.print_list((k for k in keys if getattr(self, k) != NoneAttr()), print_field)


@irdl_attr_definition
class ClauseMapFlagsAttr(FlagsEnumAttr[enums.ClauseMapFlags]):
    name = "omp.clause_map_flags"


@irdl_attr_definition
class ClauseRequiresAttr(FlagsEnumAttr[enums.ClauseRequires]):
    name = "omp.clause_requires"


@irdl_attr_definition
class ClauseBindKindAttr(EnumAttr[enums.ClauseBindKind]):
    name = "omp.bindkind"


@irdl_attr_definition
class ClauseCancellationConstructTypeAttr(EnumAttr[enums.ClauseCancellationConstructType]):
    name = "omp.cancellationconstructtype"


@irdl_attr_definition
class ClauseDependAttr(ParenthesizedEnumAttr[enums.ClauseDepend]):
    name = "omp.clause_depend"


@irdl_attr_definition
class ClauseGrainsizeTypeAttr(EnumAttr[enums.ClauseGrainsizeType]):
    name = "omp.grainsizetype"


@irdl_attr_definition
class ClauseMemoryOrderKindAttr(EnumAttr[enums.ClauseMemoryOrderKind]):
    name = "omp.memoryorderkind"


@irdl_attr_definition
class ClauseNumTasksTypeAttr(EnumAttr[enums.ClauseNumTasksType]):
    name = "omp.numtaskstype"


@irdl_attr_definition
class ClauseNumThreadsTypeAttr(EnumAttr[enums.ClauseNumThreadsType]):
    name = "omp.numthreadstype"


@irdl_attr_definition
class ClauseOrderKindAttr(EnumAttr[enums.ClauseOrderKind]):
    name = "omp.orderkind"


@irdl_attr_definition
class ClauseProcBindKindAttr(EnumAttr[enums.ClauseProcBindKind]):
    name = "omp.procbindkind"


@irdl_attr_definition
class ClauseScheduleKindAttr(EnumAttr[enums.ClauseScheduleKind]):
    name = "omp.schedulekind"


@irdl_attr_definition
class ClauseTaskDependAttr(ParenthesizedEnumAttr[enums.ClauseTaskDepend]):
    name = "omp.clause_task_depend"


@irdl_attr_definition
class DataSharingClauseTypeAttr(EnumAttr[enums.DataSharingClauseType]):
    name = "omp.data_sharing_type"

    AROUND: ClassVar[tuple[str, str]] = ("{type = ", "}")


@irdl_attr_definition
class DeclareTargetCaptureClauseAttr(ParenthesizedEnumAttr[enums.DeclareTargetCaptureClause]):
    name = "omp.capture_clause"


@irdl_attr_definition
class DeclareTargetDeviceTypeAttr(ParenthesizedEnumAttr[enums.DeclareTargetDeviceType]):
    name = "omp.device_type"


@irdl_attr_definition
class KernelTypeAttr(ParenthesizedEnumAttr[enums.KernelType]):
    name = "omp.kernel_type"


@irdl_attr_definition
class OrderModifierAttr(EnumAttr[enums.OrderModifier]):
    name = "omp.order_mod"


@irdl_attr_definition
class ReductionModifierAttr(ParenthesizedEnumAttr[enums.ReductionModifier]):
    name = "omp.reduction_modifier"


@irdl_attr_definition
class ScheduleModifierAttr(EnumAttr[enums.ScheduleModifier]):
    name = "omp.sched_mod"


@irdl_attr_definition
class VariableCaptureKindAttr(ParenthesizedEnumAttr[enums.VariableCaptureKind]):
    name = "omp.variable_capture_kind"


@irdl_attr_definition
class AtomicControlAttr(StructAttr):
    """What an atomic update may assume about the memory that it changes."""

    name = "omp.atomic_control"

    ignore_denormal_mode: BoolAttr | NoneAttr
    fine_grained_memory: BoolAttr | NoneAttr
    remote_memory: BoolAttr | NoneAttr


@irdl_attr_definition
class DeclareTargetAttr(StructAttr):
    """The value of `omp.declare_target` on a function or global that devices have too."""

    name = "omp.declaretarget"

    device_type: DeclareTargetDeviceTypeAttr | NoneAttr
    capture_clause: DeclareTargetCaptureClauseAttr | NoneAttr
    automap: BoolAttr | NoneAttr


@irdl_attr_definition
class FlagsAttr(StructAttr):
    """The options of the device runtime, on a device module."""

    name = "omp.flags"

    debug_kind: IntegerAttr[I32] | NoneAttr
    assume_teams_oversubscription: BoolAttr | NoneAttr
    assume_threads_oversubscription: BoolAttr | NoneAttr
    assume_no_thread_state: BoolAttr | NoneAttr
    assume_no_nested_parallelism: BoolAttr | NoneAttr
    no_gpu_lib: BoolAttr | NoneAttr
    openmp_device_version: IntegerAttr[I32] | NoneAttr


@irdl_attr_definition
class VersionAttr(StructAttr):
    """The version of OpenMP that a module follows: 52 is 5.2."""

    name = "omp.version"

    version: IntegerAttr[I32] | NoneAttr


@irdl_attr_definition
class MapBoundsType(ParametrizedAttribute, TypeAttribute):
    """One dimension of an array section."""

    name = "omp.map_bounds_ty"


@irdl_attr_definition
class CanonicalLoopInfoType(ParametrizedAttribute, TypeAttribute):
    """A handle by which a loop transformation names a loop."""

    name = "omp.cli"
