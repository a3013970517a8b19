"""Arrays as SSA values, which FIR had before HLFIR took the job over.

Flang 22 only makes these under `-flang-deprecated-no-hlfir`. They are here so that older listings
can be read.
"""

from typing import ClassVar

from xdsl.irdl import (
    irdl_op_definition,
    operand_def,
    opt_operand_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.traits import (
    MemoryReadEffect,
    MemoryWriteEffect,
)

from .base import (
    SEGMENTED,
    SHAPE_AND_SLICE,
    SIGNATURE,
    TYPE_PARAMETERS,
    FIROp,
    HonoursVolatile,
    PureOp,
)
from .constraints import (
    COORDINATE,
    INTEGER,
    REF_OR_BOX,
    SHAPE_OR_SHIFT,
)
from .types import (
    ReferenceType,
    SequenceType,
    SliceType,
)


@irdl_op_definition
class ArrayLoadOp(FIROp):
    """The value of a whole array, or of a slice of it."""

    name = "fir.array_load"

    memref = operand_def(REF_OR_BOX)
    shape = opt_operand_def(SHAPE_OR_SHIFT)
    slice = opt_operand_def(SliceType)
    typeparams = var_operand_def(INTEGER)
    res = result_def(SequenceType)

    irdl_options = SEGMENTED
    traits = traits_def(MemoryReadEffect(), HonoursVolatile())
    SYNTAX: ClassVar[str] = "$memref" + SHAPE_AND_SLICE + TYPE_PARAMETERS + SIGNATURE


class _ElementOp(PureOp):
    sequence = operand_def(SequenceType)
    indices = var_operand_def(COORDINATE)
    typeparams = var_operand_def(INTEGER)

    irdl_options = SEGMENTED
    SYNTAX: ClassVar[str] = "$sequence `,` $indices" + TYPE_PARAMETERS + SIGNATURE


@irdl_op_definition
class ArrayFetchOp(_ElementOp):
    """The value of an element."""

    name = "fir.array_fetch"

    element = result_def()


@irdl_op_definition
class ArrayAccessOp(_ElementOp):
    """The address of an element, to be changed and then given to `fir.array_amend`."""

    name = "fir.array_access"

    element = result_def(ReferenceType)


@irdl_op_definition
class ArrayModifyOp(_ElementOp):
    """The address of an element, and the array as it is after a write to that address."""

    name = "fir.array_modify"

    element = result_def(ReferenceType)
    res = result_def(SequenceType)


@irdl_op_definition
class ArrayUpdateOp(_ElementOp):
    """The array with one element replaced."""

    name = "fir.array_update"

    sequence = operand_def(SequenceType)
    merge = operand_def()
    res = result_def(SequenceType)

    SYNTAX: ClassVar[str] = "$sequence `,` $merge `,` $indices" + TYPE_PARAMETERS + SIGNATURE


@irdl_op_definition
class ArrayAmendOp(PureOp):
    """The array as it is after a write through `fir.array_access`."""

    name = "fir.array_amend"

    sequence = operand_def(SequenceType)
    memref = operand_def(ReferenceType)
    res = result_def(SequenceType)

    SYNTAX: ClassVar[str] = "$sequence `,` $memref" + SIGNATURE


@irdl_op_definition
class ArrayMergeStoreOp(FIROp):
    """Writes the changes between two values of an array to memory."""

    name = "fir.array_merge_store"

    original = operand_def(SequenceType)
    sequence = operand_def(SequenceType)
    memref = operand_def(REF_OR_BOX)
    slice = opt_operand_def(SliceType)
    typeparams = var_operand_def(INTEGER)

    irdl_options = SEGMENTED
    traits = traits_def(MemoryWriteEffect())
    SYNTAX: ClassVar[str] = (
        f"$original `,` $sequence `to` $memref (`[` $slice^ `]`)? {TYPE_PARAMETERS}"
        "attr-dict `:` type(operands)"
    )
