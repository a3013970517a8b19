"""Mends the address of a list item such as `x%cells(i)%data`, where `cells` does not start at 1.

On the way to anything with a descriptor, Flang 22 subtracts 1 from each subscript of an array
component, whatever its lower bounds. Only that code indexes a component with `fir.coordinate_of`.
"""

from collections.abc import Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, SSAValue

from xomp.analysis.addresses import Link, stored_value, trace
from xomp.dialects import fir
from xomp.rewrite.fir_maps import MapBuilder

LowerBounds = dict[tuple[Attribute, int | None], Sequence[int]]
"""By record type and field number, for the components that have any other than 1."""


def lower_bounds_in(module: ModuleOp) -> LowerBounds:
    return {
        (info.type, info.type.field_index(op.component_name.data)): op.lower_bounds.get_values()
        for info in module.ops
        if isinstance(info, fir.TypeInfoOp) and isinstance(info.type, fir.RecordType)
        for op in info.component_info.walk()
        if isinstance(op, fir.DTComponentOp) and op.lower_bounds
    }


def repair_subscripts(address: SSAValue, declared: LowerBounds) -> None:
    # An item with lower bounds of its own is mapped through a temporary descriptor.
    if (box := stored_value(address)) and isinstance(box.owner, fir.EmboxOp):
        address = box.owner.memref
    # Through pointers too: Flang works their addresses out anew for each item behind them.
    for element in [step.owner for step in trace(address, Link.VIEW | Link.POINTER)]:
        if not isinstance(element, fir.CoordinateOp):
            continue
        component, array = element.ref.owner, fir.unwrap_reference(element.ref.type)
        if not (isinstance(component, fir.CoordinateOp) and isinstance(array, fir.SequenceType)):
            continue
        field = component.indices[-1]
        record = fir.data_type(component.ref.type)
        starts = declared.get((record, field), ()) if isinstance(field, int) else ()
        if not len(starts) == len(element.indices) == array.rank:
            continue
        # The subscripts are one less than the user's, and so must the lower bounds be.
        b = MapBuilder(element)
        pairs = zip(starts, array.shape, strict=True)
        numbers = [b.index(n) for start, extent in pairs for n in (start - 1, extent or 0)]
        (shape,) = b.make(fir.ShapeShiftOp, numbers, fir.ShapeShiftType(array.rank))
        operands = [element.ref, shape, None, element.coor, ()]
        (mended,) = b.insert(
            fir.ArrayCoorOp.build(operands=operands, result_types=[element.res.type])
        )
        element.res.replace_all_uses_with(mended)
        element.detach()
        element.erase()
