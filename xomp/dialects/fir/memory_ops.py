"""Ops that allocate, name, read and write memory."""

from collections.abc import Sequence
from typing import ClassVar, cast

from xdsl.dialects.builtin import (
    FunctionType,
    IndexType,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    UnitAttr,
    i32,
)
from xdsl.ir import Attribute
from xdsl.irdl import (
    irdl_op_definition,
    operand_def,
    opt_operand_def,
    opt_prop_def,
    prop_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.parser import Parser
from xdsl.traits import (
    MemoryAllocEffect,
    MemoryFreeEffect,
    MemoryReadEffect,
    MemoryWriteEffect,
)

from .attributes import (
    FortranVariableFlagsAttr,
)
from .base import (
    SEGMENTED,
    SIGNATURE,
    TYPE_PARAMETERS,
    AllocatesResult,
    DescribesSource,
    FIROp,
    HonoursVolatile,
    PureOp,
    ReadsReferences,
)
from .constraints import (
    AGGREGATE_REFERENCE,
    ARRAY,
    INTEGER,
    REF_OR_BOX,
    REFERENCE,
    SHAPE,
    SHAPE_OR_SHIFT,
    TYPE,
    UI32,
    UI64,
    Is,
    Number,
    require,
)
from .queries import (
    box_of,
    rank_of,
    scalar_type,
    unwrap_reference,
    unwrap_sequence,
)
from .records import RecordType
from .syntax import Parts
from .types import (
    BaseBoxType,
    CharacterType,
    DummyScopeType,
    HeapType,
    RankedType,
    ReferenceType,
    SequenceType,
    WrapperType,
)


class AllocationOp(FIROp):
    """Makes room for an `in_type`, whose unknown lengths and extents are the operands.

    Extents beyond the unknown ones multiply the number of elements.
    """

    ADDRESS: ClassVar[type[WrapperType]]

    in_type = prop_def(TYPE)
    uniq_name = opt_prop_def(StringAttr)
    bindc_name = opt_prop_def(StringAttr)
    typeparams = var_operand_def(INTEGER)
    shape = var_operand_def(INTEGER)
    res = result_def(REFERENCE)

    irdl_options = SEGMENTED
    traits = traits_def(AllocatesResult())
    SYNTAX: ClassVar[str] = (
        "$in_type (`(` $typeparams^ `:` type($typeparams) `)`)? (`,` $shape^)? attr-dict"
    )

    @classmethod
    def infer(cls, parser: Parser, parts: Parts) -> None:
        parts.types["shape"] = [IndexType()] * len(parts.operands["shape"])
        parts.types["res"] = [cls.ADDRESS(parts.entries["in_type"])]

    def verify_(self) -> None:
        require(isinstance(self.res.type, self.ADDRESS), f"must return a !{self.ADDRESS.name}")
        if isinstance(array := self.in_type, SequenceType):
            require(not array.is_assumed_rank, "cannot allocate an array of unknown rank")
            require(len(self.shape) >= array.shape.count(None), "needs each unknown extent")
        element = unwrap_sequence(self.in_type)
        if isinstance(element, RecordType):
            require(len(self.typeparams) == len(element.len_params), "needs each length parameter")
        elif isinstance(element, CharacterType):
            require(self.typeparams or element.length is not None, "needs the string's length")
        else:
            require(not self.typeparams, "has length parameters, but its type takes none")


@irdl_op_definition
class AllocaOp(AllocationOp):
    """Stack storage."""

    name = "fir.alloca"
    ADDRESS: ClassVar[type[WrapperType]] = ReferenceType

    pinned = opt_prop_def(UnitAttr)


@irdl_op_definition
class AllocMemOp(AllocationOp):
    """Heap storage, which lives until `fir.freemem`."""

    name = "fir.allocmem"
    ADDRESS: ClassVar[type[WrapperType]] = HeapType


@irdl_op_definition
class FreeMemOp(FIROp):
    """Releases heap storage."""

    name = "fir.freemem"

    heapref = operand_def(HeapType)

    traits = traits_def(MemoryFreeEffect())
    SYNTAX: ClassVar[str] = "$heapref attr-dict `:` type($heapref)"


class _AccessOp(FIROp):
    tbaa = opt_prop_def(ARRAY)
    nontemporal = opt_prop_def(UnitAttr)
    accessGroups = opt_prop_def(ARRAY)

    traits = traits_def(HonoursVolatile())


def _pointee(parts: Parts) -> Sequence[Attribute]:
    (address,) = parts.types["memref"]
    REFERENCE.verify(address, None)
    return (unwrap_reference(address),)


@irdl_op_definition
class LoadOp(_AccessOp):
    """Reads a value. Loading a box takes a snapshot of the descriptor."""

    name = "fir.load"

    memref = operand_def(REFERENCE)
    res = result_def()

    traits = traits_def(ReadsReferences())
    SYNTAX: ClassVar[str] = "$memref attr-dict `:` type($memref)"

    @classmethod
    def infer(cls, parser: Parser, parts: Parts) -> None:
        parts.types["res"] = _pointee(parts)

    def verify_(self) -> None:
        stored = unwrap_reference(self.memref.type)
        require(
            self.res.type == stored, f"it gives {self.res.type}, but its operand holds {stored}"
        )


@irdl_op_definition
class StoreOp(_AccessOp):
    """Writes a value."""

    name = "fir.store"

    value = operand_def()
    memref = operand_def(REFERENCE)

    traits = traits_def(MemoryWriteEffect())
    SYNTAX: ClassVar[str] = "$value `to` $memref attr-dict `:` type($memref)"

    @classmethod
    def infer(cls, parser: Parser, parts: Parts) -> None:
        parts.types["value"] = _pointee(parts)

    def verify_(self) -> None:
        stored = unwrap_reference(self.memref.type)
        require(self.value.type == stored, "the value's type must be the one that is referred to")


@irdl_op_definition
class CopyOp(FIROp):
    """Copies an aggregate from one place to another."""

    name = "fir.copy"

    source = operand_def(AGGREGATE_REFERENCE)
    destination = operand_def(AGGREGATE_REFERENCE)
    no_overlap = opt_prop_def(UnitAttr)

    traits = traits_def(MemoryReadEffect(), MemoryWriteEffect())
    SYNTAX: ClassVar[str] = (
        "$source `to` $destination (`no_overlap` $no_overlap^)? attr-dict `:` type(operands)"
    )

    def verify_(self) -> None:
        source, destination = map(unwrap_reference, self.operand_types)
        require(source == destination, "source and destination must have the same value type")


@irdl_op_definition
class PrefetchOp(FIROp):
    """Hints that an address will be read, or with `rw` written, soon."""

    name = "fir.prefetch"

    memref = operand_def(REFERENCE)
    rw = opt_prop_def(UnitAttr)
    localityHint = prop_def(Number(i32))
    cacheType = opt_prop_def(UnitAttr)

    traits = traits_def(MemoryAllocEffect())
    SYNTAX: ClassVar[str] = (
        "$memref ` ` `{` (`write` $rw^):(`` `read`)? `,` (`data` $cacheType^):(`instruction`)? `,`"
        "`localityHint` `=` $localityHint `:` `i32` `}` `:` type($memref)"
    )

    def verify_(self) -> None:
        require(0 <= self.localityHint.value.data <= 3, "the locality must be from 0 to 3")


@irdl_op_definition
class SaveResultOp(FIROp):
    """Says where a call puts a result that is an array, a box or a record."""

    name = "fir.save_result"

    value = operand_def(Is("an array, a box or a record", SequenceType | BaseBoxType | RecordType))
    memref = operand_def(REFERENCE)
    shape = opt_operand_def(SHAPE)
    typeparams = var_operand_def(INTEGER)

    irdl_options = SEGMENTED
    traits = traits_def(MemoryWriteEffect())
    SYNTAX: ClassVar[str] = (
        f"$value `to` $memref (`(` $shape^ `)`)? {TYPE_PARAMETERS} attr-dict `:` type(operands)"
    )

    def verify_(self) -> None:
        saved = self.value.type
        require(saved == unwrap_reference(self.memref.type), "must refer to the value's type")
        is_array = isinstance(saved, SequenceType)
        require(is_array == (self.shape is not None), "takes a shape for an array, and only then")


@irdl_op_definition
class CharConvertOp(FIROp):
    """Copies `count` characters to a string of another kind."""

    name = "fir.char_convert"

    from_ = operand_def(REFERENCE)
    count = operand_def(INTEGER)
    to = operand_def(REFERENCE)

    traits = traits_def(MemoryReadEffect(), MemoryWriteEffect())
    SYNTAX: ClassVar[str] = "$from_ `for` $count `to` $to attr-dict `:` type(operands)"

    def verify_(self) -> None:
        strings = scalar_type(self.from_.type), scalar_type(self.to.type)
        kinds = {string.kind for string in strings if isinstance(string, CharacterType)}
        require(len(kinds) == 2, "needs references to strings of two different kinds")


@irdl_op_definition
class DeclareOp(FIROp):
    """Gives storage the name and attributes of a Fortran variable, and returns it unchanged."""

    name = "fir.declare"

    memref = operand_def(REF_OR_BOX)
    shape = opt_operand_def(SHAPE_OR_SHIFT)
    typeparams = var_operand_def(INTEGER)
    dummy_scope = opt_operand_def(DummyScopeType)
    storage = opt_operand_def(REFERENCE)
    storage_offset = prop_def(Number(UI64), default_value=IntegerAttr(0, UI64))
    uniq_name = prop_def(StringAttr)
    fortran_attrs = opt_prop_def(FortranVariableFlagsAttr)
    data_attr = opt_prop_def(Attribute)
    dummy_arg_no = opt_prop_def(Number(UI32))
    res = result_def(REF_OR_BOX)

    irdl_options = SEGMENTED
    traits = traits_def(DescribesSource())
    SYNTAX: ClassVar[str] = (
        f"$memref (`(` $shape^ `)`)? {TYPE_PARAMETERS}"
        "(`dummy_scope` $dummy_scope^ (`arg` $dummy_arg_no^)?)?"
        "(`storage` `(` $storage^ `[` $storage_offset `]` `)`)?" + SIGNATURE
    )

    def verify_(self) -> None:
        variable = self.res.type
        if self.shape is None:
            is_bare_array = rank_of(variable) and box_of(self.memref.type) is None
            require(not is_bare_array or box_of(variable), "an array without a box needs a shape")
        else:
            rank = cast(RankedType, self.shape.type).rank
            require(rank == rank_of(variable), "the shape must have the variable's rank")


@irdl_op_definition
class DummyScopeOp(FIROp):
    """Stands for this call of a procedure, in the declarations of its dummy arguments."""

    name = "fir.dummy_scope"

    res = result_def(DummyScopeType)

    traits = traits_def(DescribesSource())
    SYNTAX: ClassVar[str] = "attr-dict `:` type($res)"


@irdl_op_definition
class AddrOfOp(PureOp):
    """The address of a global or a function."""

    name = "fir.address_of"

    symbol = prop_def(SymbolRefAttr)
    resTy = result_def(Is("a !fir.ref or a function", ReferenceType | FunctionType))

    SYNTAX: ClassVar[str] = "`(` $symbol `)` attr-dict `:` type($resTy)"
