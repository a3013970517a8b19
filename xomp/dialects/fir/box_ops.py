"""Ops that make boxes and take them apart.

A box is an immutable value. The descriptor of an ALLOCATABLE or POINTER changes, so it is a
reference to a box.
"""

from typing import ClassVar

from xdsl.dialects import builtin
from xdsl.dialects.builtin import (
    FunctionType,
    UnitAttr,
    i32,
)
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
from xdsl.printer import Printer
from xdsl.traits import (
    MemoryAllocEffect,
    MemoryFreeEffect,
    MemoryReadEffect,
    MemoryWriteEffect,
)

from .array_ops import verify_ranks
from .attributes import (
    BoxField,
    LowerBoundModifier,
    PackArrayHeuristicsAttr,
)
from .base import (
    SEGMENTED,
    SHAPE_AND_SLICE,
    SIGNATURE,
    TYPE_PARAMETERS,
    FIROp,
    PureOp,
    ReadsReferences,
)
from .constraints import (
    ARRAY,
    ARRAY_BOX,
    BOX,
    BOX_OR_ITS_ADDRESS,
    INTEGER,
    REF_OR_LLVM_PTR,
    REFERENCE,
    SHAPE,
    SHAPE_OR_SHIFT,
    UI64,
    Keyword,
    Number,
    Stripped,
    require,
)
from .queries import (
    has_addendum,
    is_assumed_rank,
    rank_of,
    scalar_type,
    unwrap_reference,
    unwrap_sequence,
)
from .records import RecordType
from .syntax import Parts
from .types import (
    BaseBoxType,
    BoxCharType,
    BoxProcType,
    CharacterType,
    ReferenceType,
    SequenceType,
    ShiftType,
    SliceType,
)


@irdl_op_definition
class EmboxOp(PureOp):
    """Describes the data at an address, or a slice of it."""

    name = "fir.embox"

    memref = operand_def(REFERENCE)
    shape = opt_operand_def(SHAPE)
    slice = opt_operand_def(SliceType)
    typeparams = var_operand_def(INTEGER)
    sourceBox = opt_operand_def(BOX)
    accessMap = opt_prop_def(builtin.AffineMapAttr)
    allocator_idx = opt_prop_def(Number(i32))
    res = result_def(BOX)

    irdl_options = SEGMENTED
    SYNTAX: ClassVar[str] = (
        f"$memref {SHAPE_AND_SLICE} {TYPE_PARAMETERS}"
        "(`source_box` $sourceBox^)? (`map` $accessMap^)?" + SIGNATURE
    )

    def verify_(self) -> None:
        data = unwrap_reference(self.memref.type)
        if not isinstance(data, SequenceType):
            require(not (self.shape or self.slice), "a scalar takes neither a shape nor a slice")
        if self.typeparams:
            takes_lengths = isinstance(unwrap_sequence(data), CharacterType | RecordType)
            require(takes_lengths, "length parameters need a string or a record")


@irdl_op_definition
class ReboxOp(PureOp):
    """Describes a box's data anew: sliced, reshaped, or with other lower bounds."""

    name = "fir.rebox"

    box = operand_def(BOX)
    shape = opt_operand_def(SHAPE_OR_SHIFT)
    slice = opt_operand_def(SliceType)
    res = result_def(BOX)

    irdl_options = SEGMENTED
    SYNTAX: ClassVar[str] = "$box" + SHAPE_AND_SLICE + SIGNATURE

    def verify_(self) -> None:
        boxes = self.box.type, self.res.type
        require(not any(map(is_assumed_rank, boxes)), "takes and returns boxes of known rank")
        before, after = map(rank_of, boxes)
        shifts_only = self.shape is None or isinstance(self.shape.type, ShiftType)
        if self.slice is not None:
            require(shifts_only, "a slice can only be combined with a !fir.shift")
            verify_ranks(before, self.shape, self.slice)
        else:
            verify_ranks(after, self.shape)
            require(before == after or not shifts_only, "needs a shape to change the rank")


@irdl_op_definition
class ReboxAssumedRankOp(FIROp):
    """Copies a descriptor of unknown rank."""

    name = "fir.rebox_assumed_rank"

    box = operand_def(BOX_OR_ITS_ADDRESS)
    lbs_modifier = prop_def(Keyword(i32, LowerBoundModifier))
    res = result_def(BOX)

    traits = traits_def(ReadsReferences())
    SYNTAX: ClassVar[str] = "$box `lbs` $lbs_modifier" + SIGNATURE

    def verify_(self) -> None:
        boxes = self.box.type, self.res.type
        require(all(map(is_assumed_rank, boxes)), "takes and returns boxes of assumed rank")


@irdl_op_definition
class BoxOffsetOp(PureOp):
    """The address of one member of a descriptor in memory, which lets a map attach the data."""

    name = "fir.box_offset"

    box_ref = operand_def(REFERENCE)
    field = prop_def(Keyword(i32, BoxField))
    res = result_def(REF_OR_LLVM_PTR)

    SYNTAX: ClassVar[str] = "$box_ref $field" + SIGNATURE

    def verify_(self) -> None:
        box = unwrap_reference(self.box_ref.type)
        require(
            isinstance(box, BaseBoxType | BoxCharType),
            "box_ref operand must have !fir.ref<!fir.box<T>> or !fir.ref<!fir.boxchar<k>> type",
        )
        require(
            self.field.value.data == BoxField.BASE_ADDR or has_addendum(box),
            "can only address derived_type field of derived type or unlimited polymorphic fir.box",
        )


@irdl_op_definition
class EmboxCharOp(PureOp):
    """Pairs a string's address with its length."""

    name = "fir.emboxchar"

    memref = operand_def(REFERENCE)
    len = operand_def(INTEGER)
    res = result_def(BoxCharType)

    SYNTAX: ClassVar[str] = "$memref `,` $len" + SIGNATURE

    def verify_(self) -> None:
        string = scalar_type(self.memref.type)
        require(isinstance(string, CharacterType), "needs a reference to a string")


@irdl_op_definition
class UnboxCharOp(PureOp):
    """A string's address and length."""

    name = "fir.unboxchar"

    boxchar = operand_def(BoxCharType)
    address = result_def(ReferenceType)
    length = result_def(INTEGER)

    SYNTAX: ClassVar[str] = "$boxchar" + SIGNATURE


@irdl_op_definition
class EmboxProcOp(PureOp):
    """Pairs a procedure with the tuple of its host's variables, if it has a host."""

    name = "fir.emboxproc"

    func = operand_def(FunctionType)
    host = opt_operand_def(ReferenceType)
    res = result_def(BoxProcType)

    SYNTAX: ClassVar[str] = "$func (`,` $host^)?" + SIGNATURE

    def verify_(self) -> None:
        if self.host is not None:
            host = unwrap_reference(self.host.type)
            require(isinstance(host, builtin.TupleType), "the host must refer to a tuple")


@irdl_op_definition
class UnboxProcOp(PureOp):
    """A procedure and the tuple of its host's variables."""

    name = "fir.unboxproc"

    boxproc = operand_def(BoxProcType)
    func = result_def(FunctionType)
    refTuple = result_def(ReferenceType)

    SYNTAX: ClassVar[str] = "$boxproc" + SIGNATURE


class _RepackingOp(FIROp):
    stack = opt_prop_def(UnitAttr)
    no_copy = opt_prop_def(UnitAttr)
    is_safe = opt_prop_def(ARRAY)


@irdl_op_definition
class PackArrayOp(_RepackingOp):
    """A contiguous copy of an array, or the array itself if it needs none."""

    name = "fir.pack_array"

    LIMITS: ClassVar[tuple[str, ...]] = ("max_size", "max_element_size", "min_stride")

    array = operand_def(ARRAY_BOX)
    typeparams = var_operand_def(INTEGER)
    innermost = opt_prop_def(UnitAttr)
    max_size = opt_prop_def(Number(UI64))
    max_element_size = opt_prop_def(Number(UI64))
    min_stride = opt_prop_def(Number(UI64))
    heuristics = prop_def(
        Stripped(PackArrayHeuristicsAttr), default_value=PackArrayHeuristicsAttr("none")
    )
    result = result_def(ARRAY_BOX)

    traits = traits_def(MemoryAllocEffect(), MemoryReadEffect())
    SYNTAX: ClassVar[str] = (
        "$array (`stack` $stack^):(`heap`)? (`innermost` $innermost^):(`whole`)?"
        f"(`no_copy` $no_copy^)? custom<limits>({', '.join(LIMITS)})"
        f"(`heuristics` $heuristics^)? {TYPE_PARAMETERS} (`is_safe` $is_safe^)?" + SIGNATURE
    )

    @classmethod
    def parse_limits(cls, parser: Parser, parts: Parts) -> None:
        if parser.parse_optional_keyword("constraints"):
            parts.entries |= parser.parse_optional_attr_dict()

    def print_limits(self, printer: Printer) -> None:
        if limits := {key: self.properties[key] for key in self.LIMITS if key in self.properties}:
            printer.print_string(" constraints ")
            printer.print_op_attributes(limits)

    def verify_(self) -> None:
        require(self.array.type == self.result.type, "must return the type that it takes")


@irdl_op_definition
class UnpackArrayOp(_RepackingOp):
    """Copies what `fir.pack_array` made back to the original, and frees it."""

    name = "fir.unpack_array"

    temp = operand_def(ARRAY_BOX)
    original = operand_def(ARRAY_BOX)

    traits = traits_def(MemoryFreeEffect(), MemoryReadEffect(), MemoryWriteEffect())
    SYNTAX: ClassVar[str] = (
        "$temp `to` $original (`stack` $stack^):(`heap`)? (`no_copy` $no_copy^)?"
        "(`is_safe` $is_safe^)? attr-dict `:` type($original)"
    )

    @classmethod
    def infer(cls, parser: Parser, parts: Parts) -> None:
        parts.types["temp"] = parts.types["original"]

    def verify_(self) -> None:
        require(self.temp.type == self.original.type, "both arrays must have one type")
