"""Ops that describe shapes and slices, and that find an element or a component in memory."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, cast

from xdsl.dialects.builtin import (
    ArrayAttr,
    DenseArrayBase,
    IndexType,
    StringAttr,
    UnitAttr,
    i32,
)
from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import (
    irdl_op_definition,
    operand_def,
    opt_operand_def,
    opt_prop_def,
    prop_def,
    result_def,
    var_operand_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.utils.exceptions import VerifyException
from xdsl.utils.hints import isa

from .base import (
    SEGMENTED,
    SHAPE_AND_SLICE,
    SIGNATURE,
    TYPE_PARAMETERS,
    PureOp,
)
from .constraints import (
    COMPOSITE,
    COORDINATE,
    INTEGER,
    REF_OR_BOX,
    REF_OR_LLVM_PTR,
    SHAPE_OR_SHIFT,
    TYPE,
    Numbers,
    Word,
    require,
)
from .queries import (
    data_type,
    is_assumed_rank,
    rank_of,
    scalar_type,
    unwrap_reference,
)
from .records import RecordType
from .syntax import Parts
from .types import (
    BaseBoxType,
    FieldType,
    LenType,
    RankedType,
    ReferenceType,
    SequenceType,
    ShapeShiftType,
    ShapeType,
    ShiftType,
    SliceType,
)

DYNAMIC_INDEX = -(2**31)
"""In the `field_indices` of `fir.coordinate_of`, stands for the next operand."""


def verify_ranks(rank: int, *descriptions: SSAValue | None) -> None:
    """Check that each shape, shift or slice that is given has `rank` dimensions."""
    for description in filter(None, descriptions):
        described = cast(RankedType, description.type)
        if described.rank != rank:
            raise VerifyException(f"{described} does not fit an array of rank {rank}")


def _verify_dimensions(values: Sequence[SSAValue], each: int, result: RankedType) -> None:
    require(0 < result.rank <= 16, "the rank must be from 1 to 16")
    if len(values) != each * result.rank:
        raise VerifyException(f"{result} needs {each * result.rank} values, not {len(values)}")


@irdl_op_definition
class ShapeOp(PureOp):
    """The extents of an array whose lower bounds are 1."""

    name = "fir.shape"

    extents = var_operand_def(INTEGER)
    res = result_def(ShapeType)

    SYNTAX: ClassVar[str] = "$extents" + SIGNATURE

    def verify_(self) -> None:
        _verify_dimensions(self.extents, 1, self.res.type)


@irdl_op_definition
class ShapeShiftOp(PureOp):
    """A lower bound and an extent for each dimension."""

    name = "fir.shape_shift"

    pairs = var_operand_def(INTEGER)
    res = result_def(ShapeShiftType)

    SYNTAX: ClassVar[str] = "$pairs" + SIGNATURE

    def verify_(self) -> None:
        _verify_dimensions(self.pairs, 2, self.res.type)


@irdl_op_definition
class ShiftOp(PureOp):
    """The lower bounds of an array whose extents are in its box."""

    name = "fir.shift"

    origins = var_operand_def(INTEGER)
    res = result_def(ShiftType)

    SYNTAX: ClassVar[str] = "$origins" + SIGNATURE

    def verify_(self) -> None:
        _verify_dimensions(self.origins, 1, self.res.type)


@irdl_op_definition
class SliceOp(PureOp):
    """A section: `lower, upper, step` for each dimension, then a component, then a substring.

    A dimension with an undefined upper bound and step is a scalar subscript, and is dropped.
    """

    name = "fir.slice"

    triples = var_operand_def(INTEGER)
    fields = var_operand_def(COORDINATE)
    substr = var_operand_def(INTEGER)
    res = result_def(SliceType)

    irdl_options = SEGMENTED
    SYNTAX: ClassVar[str] = "$triples (`path` $fields^)? (`substr` $substr^)?" + SIGNATURE

    def verify_(self) -> None:
        _verify_dimensions(self.triples, 3, self.res.type)
        require(len(self.substr) in (0, 2), "a substring is an offset and a length")


@irdl_op_definition
class AssumedSizeExtentOp(PureOp):
    """The extent that stands for `*`."""

    name = "fir.assumed_size_extent"

    res = result_def(IndexType)

    SYNTAX: ClassVar[str] = "attr-dict `:` type($res)"


@irdl_op_definition
class ArrayCoorOp(PureOp):
    """The address of an element, from Fortran's subscripts."""

    name = "fir.array_coor"

    memref = operand_def(REF_OR_BOX)
    shape = opt_operand_def(SHAPE_OR_SHIFT)
    slice = opt_operand_def(SliceType)
    indices = var_operand_def(COORDINATE)
    typeparams = var_operand_def(INTEGER)
    res = result_def(ReferenceType)

    irdl_options = SEGMENTED
    SYNTAX: ClassVar[str] = f"$memref {SHAPE_AND_SLICE} $indices {TYPE_PARAMETERS}" + SIGNATURE

    def verify_(self) -> None:
        base = self.memref.type
        is_boxed = isinstance(base, BaseBoxType)
        array = data_type(base) if is_boxed else unwrap_reference(base)
        require(isinstance(array, SequenceType), "needs a reference to an array, or its box")
        if rank := rank_of(array):
            verify_ranks(rank, self.shape, self.slice)
            require(len(self.indices) >= rank, "needs an index for each dimension")
        if self.shape is not None and not is_boxed:
            require(not isinstance(self.shape.type, ShiftType), "a !fir.shift needs a box")


@irdl_op_definition
class CoordinateOp(PureOp):
    """The address of a part of an aggregate, from components and indices that start at zero."""

    name = "fir.coordinate_of"

    ref = operand_def(REF_OR_BOX)
    coor = var_operand_def(COORDINATE)
    baseType = prop_def(TYPE)
    field_indices = opt_prop_def(Numbers(i32))
    res = result_def(REF_OR_LLVM_PTR)

    SYNTAX: ClassVar[str] = "$ref custom<path>($baseType, $field_indices)" + SIGNATURE

    @property
    def indices(self) -> list[int | SSAValue]:
        """The whole path: the positions of components, among the operands."""
        if self.field_indices is None:
            return list(self.coor)
        operands = iter(self.coor)
        positions = self.field_indices.get_values()
        return [next(operands) if index == DYNAMIC_INDEX else index for index in positions]

    def _named_path(self) -> Iterator[str | SSAValue]:
        record = scalar_type(self.ref.type)
        for index in self.indices:
            if isinstance(index, SSAValue):
                yield index
            elif isinstance(record, RecordType) and 0 <= index < len(record.fields):
                name, member = record.fields[index]
                record = scalar_type(member)
                yield name
            else:
                raise VerifyException(f"{record} has no component number {index}")

    @classmethod
    def parse_path(cls, parser: Parser, parts: Parts) -> None:
        # The names wait for `infer`, since the record's type comes last.
        names: list[Attribute] = []
        while parser.parse_optional_punctuation(","):
            if operand := parser.parse_optional_unresolved_operand():
                parts.operands["coor"].append(operand)
                names.append(UnitAttr())
            else:
                names.append(StringAttr(parser.parse_identifier()))
        if len(names) > len(parts.operands["coor"]):
            parts.entries["field_indices"] = ArrayAttr(names)

    @classmethod
    def infer(cls, parser: Parser, parts: Parts) -> None:
        base = parts.entries["baseType"] = parts.types["ref"][0]
        if not isa(names := parts.entries.get("field_indices"), ArrayAttr):
            return
        record, positions = scalar_type(base), list[int]()
        for name in names:
            index = DYNAMIC_INDEX
            if isinstance(name, StringAttr):
                index = record.field_index(name.data) if isinstance(record, RecordType) else None
                if index is None:
                    raise VerifyException(f"{record} has no component '{name.data}'")
                record = scalar_type(cast(RecordType, record).field_types[index])
            positions.append(index)
        parts.entries["field_indices"] = DenseArrayBase.from_list(i32, positions)

    def print_path(self, printer: Printer) -> None:
        for step in self._named_path():
            printer.print_string(", ")
            if isinstance(step, str):
                printer.print_string(step)
            else:
                printer.print_ssa_value(step)

    def verify_(self) -> None:
        if self.field_indices is not None:
            dynamic = self.field_indices.get_values().count(DYNAMIC_INDEX)
            require(dynamic == len(self.coor), "field_indices must have a place for each operand")
        require(list(self._named_path()), "needs at least one index")
        if not isinstance(self.ref.type, BaseBoxType):
            data = unwrap_reference(self.ref.type)
            require(not is_assumed_rank(data), "cannot index an array of unknown rank")
            is_aggregate = COMPOSITE.accepts(data) or isinstance(data, BaseBoxType)
            require(is_aggregate, "needs a reference to an aggregate")


class _MemberIndexOp(PureOp):
    field_id = prop_def(Word())
    on_type = prop_def(TYPE)
    typeparams = var_operand_def(INTEGER)

    SYNTAX: ClassVar[str] = (
        "$field_id `,` $on_type (`(` $typeparams^ `:` type($typeparams) `)`)? attr-dict"
    )

    def verify_(self) -> None:
        require(isinstance(self.on_type, RecordType), "needs a record type")


@irdl_op_definition
class FieldIndexOp(_MemberIndexOp):
    """Names a component, for `fir.slice` or `fir.coordinate_of`."""

    name = "fir.field_index"

    res = result_def(FieldType())


@irdl_op_definition
class LenParamIndexOp(_MemberIndexOp):
    """Names a length parameter, for `fir.coordinate_of`."""

    name = "fir.len_param_index"

    res = result_def(LenType())
