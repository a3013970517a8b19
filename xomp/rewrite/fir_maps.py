"""Builds the FIR that maps need."""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.dialects import arith
from xdsl.dialects.builtin import DenseArrayBase, IndexType, IntegerAttr, i1, i32
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from xomp.abi import layout
from xomp.analysis.addresses import Link, optional_variable, origin
from xomp.analysis.map_tree import MapNode
from xomp.dialects import fir, omp
from xomp.dialects.omp import ClauseMapFlags, VariableCaptureKind

INDEX = IndexType()


def descriptor_of(bounds: omp.MapBoundsOp) -> fir.BoxDimsOp | None:
    """The inquiry that Flang computed a dimension's bounds from."""
    parts = (bounds.extent, bounds.start_idx, bounds.stride)
    owners = (part.owner for part in parts if part is not None)
    return next((op for op in owners if isinstance(op, fir.BoxDimsOp)), None)


class MapBuilder:
    """Inserts ops before an anchor, at the anchor's source location."""

    def __init__(self, anchor: Operation) -> None:
        self.anchor = anchor
        self.location = anchor.location

    def insert(self, op: Operation) -> Sequence[SSAValue]:
        assert self.anchor.parent is not None
        op.location = self.location
        self.anchor.parent.insert_op_before(op, self.anchor)
        return op.results

    def make(
        self,
        kind: type[Operation],
        operands: Sequence[SSAValue],
        *results: Attribute,
        **properties: Attribute,
    ) -> Sequence[SSAValue]:
        op = kind.create(operands=operands, result_types=results, properties=properties)
        return self.insert(op)

    def index(self, value: int | SSAValue) -> SSAValue:
        if isinstance(value, int):
            return self.insert(arith.ConstantOp(IntegerAttr(value, INDEX)))[0]
        return value if value.type == INDEX else self.make(fir.ConvertOp, [value], INDEX)[0]

    def times(self, value: SSAValue, factor: int) -> SSAValue:
        value = self.index(value)
        return value if factor == 1 else self.insert(arith.MuliOp(value, self.index(factor)))[0]

    def temporary(self, type: Attribute) -> SSAValue:
        sizes = DenseArrayBase.from_list(i32, [0, 0])
        reference = fir.ReferenceType(type)
        return self.make(fir.AllocaOp, [], reference, in_type=type, operandSegmentSizes=sizes)[0]

    def load(self, address: SSAValue) -> SSAValue:
        return self.make(fir.LoadOp, [address], fir.unwrap_reference(address.type))[0]

    def component(self, address: SSAValue, number: int) -> SSAValue:
        record = fir.unwrap_reference(address.type)
        assert isinstance(record, fir.RecordType)
        return self.make(
            fir.CoordinateOp,
            [address],
            fir.ReferenceType(record.field_types[number]),
            baseType=address.type,
            field_indices=DenseArrayBase.from_list(i32, [number]),
        )[0]

    def data_address(self, box_address: SSAValue) -> SSAValue:
        data = fir.ReferenceType(fir.data_type(box_address.type))
        return self.inquire(box_address, lambda b, box: b.make(fir.BoxAddrOp, [box], data))[0]

    def is_present(self, variable: SSAValue) -> SSAValue:
        return self.make(fir.IsPresentOp, [variable], i1)[0]

    def inquire(
        self, box_address: SSAValue, ask: Callable[["MapBuilder", SSAValue], Sequence[SSAValue]]
    ) -> Sequence[SSAValue]:
        """Values read from a descriptor, or zeros if it is in something absent or unallocated."""
        if (holder := _nullable_holder(box_address)) is None:
            return ask(self, self.load(box_address))
        return self.choose(self.is_present(holder), lambda b: ask(b, b.load(box_address)))

    def choose(
        self,
        condition: SSAValue,
        build: Callable[["MapBuilder"], Sequence[SSAValue]],
        others: Sequence[SSAValue] = (),
    ) -> Sequence[SSAValue]:
        """Values that are computed only under a condition, or else the `others`, or zeros."""
        then, otherwise = fir.ResultOp.create(), fir.ResultOp.create()
        regions = [Region(Block([then])), Region(Block([otherwise]))]
        then.location = otherwise.location = self.location
        then.operands = build(MapBuilder(then))
        types, b = then.operand_types, MapBuilder(otherwise)
        otherwise.operands = others or [b.make(fir.ZeroOp, [], type)[0] for type in types]
        choice = fir.IfOp.create(operands=[condition], result_types=types, regions=regions)
        return self.insert(choice)

    def dimension(self, box: SSAValue, number: int) -> Sequence[SSAValue]:
        """Lower bound, extent and stride in bytes."""
        return self.make(fir.BoxDimsOp, [box, self.index(number)], INDEX, INDEX, INDEX)

    def whole(self, extent: SSAValue) -> SSAValue:
        """The bounds of all of a dimension."""
        return self.insert(omp.MapBoundsOp.of(lower_bound=self.index(0), extent=extent))[0]

    def map(self, address: SSAValue, flags: ClauseMapFlags, name: str, **more: Any) -> MapNode:
        fields: dict[str, Any] = {
            "var_type": fir.unwrap_reference(address.type),
            "map_capture_type": VariableCaptureKind.BY_REF,
            **more,
        }
        result = fields["var_ptr_ptr"].type if "var_ptr_ptr" in fields else address.type
        op = omp.MapInfoOp.of(
            var_ptr=address,
            map_type=flags,
            name=name,
            result_types=[result],
            **fields,
        )
        self.insert(op)
        return MapNode(op)

    def pointee(self, box_address: SSAValue, flags: ClauseMapFlags, **more: Any) -> MapNode:
        """The map of the data that a descriptor describes."""
        data = fir.data_type(box_address.type)
        (pointer,) = self.make(
            fir.BoxOffsetOp,
            [box_address],
            fir.LLVMPointerType(fir.ReferenceType(data)),
            field=IntegerAttr(fir.BoxField.BASE_ADDR, i32),
        )
        var_type = fir.unwrap_sequence(data) if fir.has_dynamic_size(data) else data
        node = self.map(box_address, flags, "", var_type=var_type, var_ptr_ptr=pointer, **more)
        node.path = (0,)
        return node

    def byte_bounds(self, size: SSAValue | Attribute) -> SSAValue:
        """An innermost dimension that covers the bytes of one element."""
        return self.whole(self.index(size if isinstance(size, SSAValue) else layout.size_of(size)))


def _nullable_holder(address: SSAValue) -> SSAValue | None:
    """What an address is, or is a part of, if that may be null."""
    address = origin(address, Link.PART)
    # `omp-choose-captures` selects a null address for the temporary of an absent dummy.
    is_nullable = isinstance(address.owner, arith.SelectOp | fir.BoxAddrOp | fir.IfOp)
    return address if is_nullable else optional_variable(address)
