"""What an `allocate` clause or directive asks of the memory that it is about."""

from xdsl.dialects.builtin import IntegerAttr
from xdsl.ir import Operation, SSAValue
from xdsl.utils.hints import isa

from xomp.abi.runtime import LAST_PREDEFINED_ALLOCATOR
from xomp.analysis.structure import constant_of

OF_DATA = "xomp.of_data"
"""On a directive that names a descriptor, whose data has just been allocated."""
ALIGN = "xomp.align"
"""On a construct: the least alignment of the copies that its `allocate` clauses name."""


def is_predefined(handle: SSAValue) -> bool:
    """Those allocators all give ordinary memory."""
    return constant_of(handle) in range(LAST_PREDEFINED_ALLOCATOR + 1)


def least_alignment(op: Operation) -> int:
    stated = op.attributes.get(ALIGN)
    return stated.value.data if isa(stated, IntegerAttr) else 0


def is_special(handle: SSAValue, op: Operation) -> bool:
    """Whether an item of a construct's `allocate` clause needs more than ordinary memory."""
    return not is_predefined(handle) or least_alignment(op) > 0
