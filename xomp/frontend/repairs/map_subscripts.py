"""Mends the address of a list item such as `x%cells(i)%data`, where `cells` does not start at 1.

On the way to anything with a descriptor, Flang 22 subtracts 1 from each subscript of an array
component, whatever its lower bounds. Only that code indexes a component with `fir.coordinate_of`.
"""

from collections.abc import Sequence

from xomp.analysis.addresses import Link, stored_value, trace
from xomp.dialects import fir, omp
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder, pattern
from xomp.rewrite.fir_maps import (
    before_map,
)


def _lower_bounds(component: fir.CoordinateOp, symbols: Symbols) -> Sequence[int]:
    """Empty where all are 1."""
    record, field = fir.data_type(component.ref.type), component.indices[-1]
    if not (isinstance(record, fir.RecordType) and record.type_name in symbols):
        return ()
    for op in symbols[record.type_name].walk():
        if (
            isinstance(op, fir.DTComponentOp)
            and record.field_index(op.component_name.data) == field
        ):
            return op.lower_bounds.get_values() if op.lower_bounds else ()
    return ()


@pattern
def repair_subscripts(op: omp.MapInfoOp, b: Builder) -> None:
    address = op.var_ptr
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
        starts = _lower_bounds(component, b.symbols)
        if not len(starts) == len(element.indices) == array.rank:
            continue
        # The subscripts are one less than the user's, and so must the lower bounds be.
        b = before_map(element, b)
        pairs = zip(starts, array.shape, strict=True)
        numbers = [b.index(n) for start, extent in pairs for n in (start - 1, extent or 0)]
        shape = b.value(fir.ShapeShiftOp, numbers, fir.ShapeShiftType(array.rank))
        operands = [element.ref, shape, None, element.coor, ()]
        (mended,) = b.insert(
            fir.ArrayCoorOp.build(operands=operands, result_types=[element.res.type])
        )
        b.replace(element, mended)
