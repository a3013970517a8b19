"""What all FIR ops share: parsing and printing from `SYNTAX`, and their memory effects."""

from collections.abc import Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from functools import cache
from typing import ClassVar, Self

from xdsl.ir import Attribute, Operation, Region
from xdsl.irdl import (
    AttrSizedOperandSegments,
    IRDLOperation,
    OperandDef,
    ResultDef,
    VerificationContext,
    traits_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import EffectInstance, MemoryEffect, MemoryEffectKind, NoMemoryEffect, Resource
from xdsl.utils.exceptions import VerifyException

from .syntax import Format, Parts, compile_format
from .types import AnyReference, MaybeVolatileType

SEGMENTED = (AttrSizedOperandSegments(as_property=True),)

SIGNATURE = " attr-dict `:` functional-type(operands, results)"
"""How most ops end."""

SHAPE_AND_SLICE = " (`(` $shape^ `)`)? (`[` $slice^ `]`)? "
TYPE_PARAMETERS = " (`typeparams` $typeparams^)? "


class FIROp(IRDLOperation):
    """An op whose custom syntax is the format `SYNTAX` (see `syntax.py`)."""

    SYNTAX: ClassVar[str]

    @classmethod
    def infer(cls, parser: Parser, parts: Parts) -> None:
        """Fill in the types and properties that the syntax leaves out."""

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        start, definition = parser.pos, cls.get_irdl_definition()
        parts = Parts(cls, {name: [] for name, _ in definition.operands})
        try:
            _format_of(cls).parse(parser, parts)
            cls.infer(parser, parts)
        except VerifyException as error:
            parser.raise_error(str(error), start)

        def types(name: str, field: OperandDef | ResultDef, count: int) -> Sequence[Attribute]:
            """The types that were read, or else those that the field's constraint fixes."""
            if name in parts.types or not field.constr.can_infer(set(), length_known=True):
                return parts.types.get(name, ())
            return field.constr.infer(VerificationContext(), length=count)

        operands = [
            parser.resolve_operands(values, types(name, field, len(values)), start)
            for (name, field), values in zip(
                definition.operands, parts.operands.values(), strict=True
            )
        ]
        entries, declared = parts.entries.items(), definition.properties
        parts.entries.pop("operandSegmentSizes", None)
        return cls.build(
            operands=operands,
            result_types=[types(name, field, 1) for name, field in definition.results],
            properties={key: value for key, value in entries if key in declared},
            attributes={key: value for key, value in entries if key not in declared},
            successors=[parts.successors] if definition.successors else [],
            regions=[parts.regions.get(name) or Region() for name, _ in definition.regions],
        )

    def print(self, printer: Printer) -> None:
        _format_of(type(self)).print(printer, self)


@cache
def _format_of(op_type: type[FIROp]) -> Format:
    return compile_format(op_type.SYNTAX, op_type.get_irdl_definition())


class PureOp(FIROp):
    """An op that only computes its results."""

    traits = traits_def(NoMemoryEffect())


@dataclass(frozen=True)
class DebuggingResource(Resource):
    """Not memory. An effect on it keeps an op that only describes the source from being dropped."""

    def name(self) -> str:
        return "DebuggingResource"


class DescribesSource(MemoryEffect):
    @classmethod
    def get_effects(cls, op: Operation) -> AbstractSet[EffectInstance]:
        return {EffectInstance(MemoryEffectKind.ALLOC, resource=DebuggingResource())}


class AllocatesResult(MemoryEffect):
    @classmethod
    def get_effects(cls, op: Operation) -> AbstractSet[EffectInstance]:
        return {EffectInstance(MemoryEffectKind.ALLOC, op.results[0])}


class ReadsReferences(MemoryEffect):
    """Reads through the operands that are references, and so has no effect given a box."""

    @classmethod
    def get_effects(cls, op: Operation) -> AbstractSet[EffectInstance]:
        references = (value for value in op.operands if isinstance(value.type, AnyReference))
        return {EffectInstance(MemoryEffectKind.READ, value) for value in references}


class HonoursVolatile(MemoryEffect):
    """An access to a VOLATILE variable may be neither dropped nor moved."""

    @classmethod
    def get_effects(cls, op: Operation) -> AbstractSet[EffectInstance]:
        if any(isinstance(t, MaybeVolatileType) and t.is_volatile for t in op.operand_types):
            return {EffectInstance(MemoryEffectKind.READ), EffectInstance(MemoryEffectKind.WRITE)}
        return frozenset()
