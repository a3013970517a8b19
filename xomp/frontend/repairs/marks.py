"""Reading what the respelling left in the IR: marks on ops, and marker calls."""

from xdsl.dialects.builtin import ArrayAttr, StringAttr
from xdsl.ir import Operation

from xomp.abi.names import procedure_name
from xomp.dialects import fir


def take_mark(op: Operation, name: str) -> list[str] | None:
    """Removes a mark from an op, and gives its values. `None` if the op has no such mark."""
    mark = op.attributes.pop(f"xomp.{name}", None)
    if mark is None or not ArrayAttr.constr(StringAttr).verifies(mark):
        return None
    return [value.data for value in mark]


def is_marker(op: Operation, name: str) -> bool:
    """Whether an op is a call that `marker_call` wrote."""
    callee = op.callee if isinstance(op, fir.CallOp) else None
    return callee is not None and callee.root_reference.data == procedure_name(f"xomp_{name}")
