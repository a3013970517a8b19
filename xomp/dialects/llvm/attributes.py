"""Enumerations, and the attributes that become LLVM metadata.

MLIR stores these enumerations as plain integers. The metadata attributes all have the form
`#llvm.kind<key = value, ...>`, so one class implements them and each kind lists its keys.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, IntFlag
from typing import ClassVar, Self

from xdsl.dialects.builtin import ArrayAttr, BoolAttr, DictionaryAttr, IntegerAttr, StringAttr
from xdsl.ir import Attribute, BuiltinAttribute, Data, ParametrizedAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer
from xdsl.utils.exceptions import VerifyException


class AtomicOrdering(IntEnum):
    not_atomic = 0
    unordered = 1
    monotonic = 2
    acquire = 4
    release = 5
    acq_rel = 6
    seq_cst = 7


class AtomicBinOp(IntEnum):
    """The `bin_op` of `llvm.atomicrmw`. LLVM IR spells each without the leading underscore."""

    xchg, add, sub, _and, nand, _or, _xor, max, min, umax, umin = range(11)
    fadd, fsub, fmax, fmin, uinc_wrap, udec_wrap, usub_cond, usub_sat = range(11, 19)
    fmaximum, fminimum = range(19, 21)


class Visibility(IntEnum):
    default, hidden, protected = range(3)


class UnnamedAddr(IntEnum):
    none, local_unnamed_addr, unnamed_addr = range(3)


class GEPNoWrapFlags(IntFlag):
    """The `noWrapFlags` of `llvm.getelementptr`; `inbounds` implies `nusw`."""

    inbounds = 3
    nusw = 2
    nuw = 4


@irdl_attr_definition
class DistinctAttr(Data[int], BuiltinAttribute):
    """`distinct[N]<>`: an identity, equal only to the one with the same number."""

    name = "distinct"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> int:
        with parser.in_square_brackets():
            number = parser.parse_integer(allow_boolean=False, allow_negative=False)
        with parser.in_angle_brackets():
            return number

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f"[{self.data}]<>")

    def print_builtin(self, printer: Printer) -> None:
        printer.print_string(self.name)
        self.print_parameter(printer)


@dataclass(frozen=True)  # so that `fields` counts in the equality of each subclass
class MetadataAttr(ParametrizedAttribute):
    """`#llvm.kind<key = value, ...>`. Build one with `of`, and read `fields.data`."""

    fields: DictionaryAttr

    KEYS: ClassVar[str]
    """The keys, in the order of printing."""

    @classmethod
    def of(cls, **fields: Attribute | bool | int | str) -> Self:
        """Integers are `i32`; `parallelAccesses` is an `ArrayAttr`, an `id` a `DistinctAttr`."""
        return cls(DictionaryAttr({key: _attribute(value) for key, value in fields.items()}))

    def verify(self) -> None:
        for key in self.fields.data.keys() - self.KEYS.split():
            raise VerifyException(f"#{self.name} has no field '{key}'")

    @classmethod
    def parse_parameters(cls, parser: AttrParser) -> Sequence[Attribute]:
        fields: dict[str, Attribute] = {}
        groups: list[Attribute] = []

        def parse_field() -> None:
            key = parser.parse_optional_identifier()
            if key is None and not groups:
                parser.raise_error(f"expected a field of #{cls.name}")
            if key is not None:
                parser.parse_punctuation("=")
            if key is None or key == _LIST_KEY:
                groups.append(cls._parse_value(parser, _LIST_KEY))
                fields[_LIST_KEY] = ArrayAttr(groups)
            else:
                fields[key] = cls._parse_value(parser, key)

        parser.parse_comma_separated_list(parser.Delimiter.ANGLE, parse_field)
        return [DictionaryAttr(fields)]

    @classmethod
    def _parse_value(cls, parser: AttrParser, key: str) -> Attribute:
        if cls is MemoryEffectsAttr:
            return StringAttr(parser.parse_identifier())
        if parser.parse_optional_keyword("distinct"):
            return DistinctAttr(DistinctAttr.parse_parameter(parser))
        if (value := parser.parse_optional_attribute()) is not None:
            return value
        # MLIR leaves out the name of a nested attribute whose kind the key implies.
        nested = LoopAnnotationAttr if key.startswith("followup") else _NESTED.get(key)
        if nested is None:
            parser.raise_error(f"expected a value for '{key}'")
        return nested.new(nested.parse_parameters(parser))

    def print_parameters(self, printer: Printer) -> None:
        def print_field(key: str) -> None:
            printer.print_string(f"{key} = ")
            match self.fields.data[key]:
                case StringAttr(data=keyword) if isinstance(self, MemoryEffectsAttr):
                    printer.print_string(keyword)
                case ArrayAttr(data=groups):
                    printer.print_list(groups, printer.print_attribute)
                case value:
                    printer.print_attribute(value)

        with printer.in_angle_brackets():
            printer.print_list((k for k in self.KEYS.split() if k in self.fields.data), print_field)


def _attribute(value: Attribute | bool | int | str) -> Attribute:
    match value:
        case bool():
            return BoolAttr.from_bool(value)
        case int():
            return IntegerAttr(value, 32)
        case str():
            return StringAttr(value)
        case _:
            return value


@irdl_attr_definition
class AccessGroupAttr(MetadataAttr):
    name = "llvm.access_group"
    KEYS: ClassVar[str] = "id"


@irdl_attr_definition
class AliasScopeDomainAttr(MetadataAttr):
    name = "llvm.alias_scope_domain"
    KEYS: ClassVar[str] = "id description"


@irdl_attr_definition
class AliasScopeAttr(MetadataAttr):
    name = "llvm.alias_scope"
    KEYS: ClassVar[str] = "id domain description"


@irdl_attr_definition
class LoopVectorizeAttr(MetadataAttr):
    name = "llvm.loop_vectorize"
    KEYS: ClassVar[str] = (
        "disable predicateEnable scalableEnable width followupVectorized followupEpilogue"
        " followupAll"
    )


@irdl_attr_definition
class LoopInterleaveAttr(MetadataAttr):
    name = "llvm.loop_interleave"
    KEYS: ClassVar[str] = "count"


@irdl_attr_definition
class LoopUnrollAttr(MetadataAttr):
    name = "llvm.loop_unroll"
    KEYS: ClassVar[str] = (
        "disable count runtimeDisable full followupUnrolled followupRemainder followupAll"
    )


@irdl_attr_definition
class LoopUnrollAndJamAttr(MetadataAttr):
    name = "llvm.loop_unroll_and_jam"
    KEYS: ClassVar[str] = (
        "disable count followupOuter followupInner followupRemainderOuter followupRemainderInner"
        " followupAll"
    )


@irdl_attr_definition
class LoopAnnotationAttr(MetadataAttr):
    name = "llvm.loop_annotation"
    KEYS: ClassVar[str] = (
        "disableNonforced vectorize interleave unroll unrollAndJam mustProgress isVectorized"
        " parallelAccesses"
    )


@irdl_attr_definition
class MemoryEffectsAttr(MetadataAttr):
    """Each value is the string "none", "read", "write" or "readwrite"."""

    name = "llvm.memory_effects"
    KEYS: ClassVar[str] = "other argMem inaccessibleMem errnoMem targetMem0 targetMem1"


_LIST_KEY = "parallelAccesses"
_NESTED: Mapping[str, type[MetadataAttr]] = {
    "domain": AliasScopeDomainAttr,
    "vectorize": LoopVectorizeAttr,
    "interleave": LoopInterleaveAttr,
    "unroll": LoopUnrollAttr,
    "unrollAndJam": LoopUnrollAndJamAttr,
    _LIST_KEY: AccessGroupAttr,
}
ATTRIBUTES = (*_NESTED.values(), AliasScopeAttr, LoopAnnotationAttr, MemoryEffectsAttr)
