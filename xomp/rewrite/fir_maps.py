"""Builds the FIR that maps need."""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.dialects import arith
from xdsl.dialects.builtin import IntegerAttr, i32
from xdsl.ir import Attribute, Operation, SSAValue

from xomp.abi import layout
from xomp.analysis.addresses import Link, optional_variable, origin
from xomp.analysis.map_tree import MapNode
from xomp.dialects import fir, omp
from xomp.dialects.omp import ClauseMapFlags, VariableCaptureKind
from xomp.rewrite.builder import Builder


def before_map(op: Operation, b: Builder) -> Builder:
    """At that op's location. It writes FIR even in the mapper of a module without procedures."""
    return Builder(
        b.symbols, op.parent or b.block, op.location, op, rewriter=b.rewriter, on_fir=True
    )


def descriptor_of(bounds: omp.MapBoundsOp) -> fir.BoxDimsOp | None:
    """The inquiry that Flang computed a dimension's bounds from."""
    parts = (bounds.extent, bounds.start_idx, bounds.stride)
    owners = (part.owner for part in parts if part is not None)
    return next((op for op in owners if isinstance(op, fir.BoxDimsOp)), None)


def choose(
    b: Builder,
    condition: SSAValue,
    build: Callable[[], Sequence[SSAValue]],
    others: Sequence[SSAValue] = (),
) -> Sequence[SSAValue]:
    """Values that are computed only under a condition, or else the `others`, or zeros."""
    built: list[SSAValue] = []

    def then() -> Sequence[SSAValue]:
        built.extend(build())
        return built

    return b.if_else(condition, then, lambda: others or [b.zero(value.type) for value in built])


def inquire(
    b: Builder, box_address: SSAValue, ask: Callable[[SSAValue], Sequence[SSAValue]]
) -> Sequence[SSAValue]:
    """Values read from a descriptor, or zeros if it is in something absent or unallocated."""
    if (holder := _nullable_holder(box_address)) is None:
        return ask(b.load(box_address))
    return choose(b, b.is_present(holder), lambda: ask(b.load(box_address)))


def data_address(b: Builder, box_address: SSAValue) -> SSAValue:
    data = fir.ReferenceType(fir.data_type(box_address.type))
    return inquire(b, box_address, lambda box: [b.value(fir.BoxAddrOp, [box], data)])[0]


def map_of(b: Builder, address: SSAValue, flags: ClauseMapFlags, name: str, **more: Any) -> MapNode:
    fields: dict[str, Any] = {
        "var_type": fir.unwrap_reference(address.type),
        "map_capture_type": VariableCaptureKind.BY_REF,
        **more,
    }
    result = fields["var_ptr_ptr"].type if "var_ptr_ptr" in fields else address.type
    op = omp.MapInfoOp.of(
        var_ptr=address, map_type=flags, name=name, result_types=[result], **fields
    )
    b.insert(op)
    return MapNode(op)


def map_pointee(b: Builder, box_address: SSAValue, flags: ClauseMapFlags, **more: Any) -> MapNode:
    """The map of the data that a descriptor describes."""
    data, field = fir.data_type(box_address.type), IntegerAttr(fir.BoxField.BASE_ADDR, i32)
    type = fir.LLVMPointerType(fir.ReferenceType(data))
    pointer = b.value(fir.BoxOffsetOp, [box_address], type, field=field)
    var_type = fir.unwrap_sequence(data) if fir.has_dynamic_size(data) else data
    node = map_of(b, box_address, flags, "", var_type=var_type, var_ptr_ptr=pointer, **more)
    node.path = (0,)
    return node


def whole_bounds(b: Builder, extent: SSAValue) -> SSAValue:
    """The bounds of all of a dimension."""
    return b.insert(omp.MapBoundsOp.of(lower_bound=b.index(0), extent=extent))[0]


def byte_bounds(b: Builder, size: SSAValue | int | Attribute) -> SSAValue:
    """An innermost dimension that covers the bytes of one element."""
    return whole_bounds(b, b.index(layout.size_of(size) if isinstance(size, Attribute) else size))


def _nullable_holder(address: SSAValue) -> SSAValue | None:
    """What an address is, or is a part of, if that may be null."""
    address = origin(address, Link.PART)
    # `omp-choose-captures` selects a null address for the temporary of an absent dummy.
    is_nullable = isinstance(address.owner, arith.SelectOp | fir.BoxAddrOp | fir.IfOp)
    return address if is_nullable else optional_variable(address)
