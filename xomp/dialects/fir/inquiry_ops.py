"""Ops that ask a box about its data."""

from typing import ClassVar

from xdsl.dialects.builtin import (
    IndexType,
    UnitAttr,
    i1,
)
from xdsl.irdl import (
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    result_def,
    traits_def,
)

from .base import (
    SIGNATURE,
    FIROp,
    PureOp,
    ReadsReferences,
)
from .constraints import (
    ANY_BOX,
    BOX,
    BOX_OR_ITS_ADDRESS,
    CODE_OR_DATA,
    INTEGER,
    OPTIONAL_ARGUMENT,
)
from .types import (
    BoxCharType,
    BoxProcType,
    ReferenceType,
    TypeDescType,
)


class _InquiryOp(PureOp):
    SYNTAX: ClassVar[str] = "$val" + SIGNATURE


class _PredicateOp(_InquiryOp):
    val = operand_def(BOX)
    res = result_def(i1)


@irdl_op_definition
class BoxAddrOp(_InquiryOp):
    """The address of the data, or of the procedure."""

    name = "fir.box_addr"

    val = operand_def(ANY_BOX)
    res = result_def(CODE_OR_DATA)


@irdl_op_definition
class BoxCharLenOp(_InquiryOp):
    """A string's length."""

    name = "fir.boxchar_len"

    val = operand_def(BoxCharType)
    res = result_def(INTEGER)


@irdl_op_definition
class BoxProcHostOp(_InquiryOp):
    """The tuple of a procedure's host's variables."""

    name = "fir.boxproc_host"

    val = operand_def(BoxProcType)
    res = result_def(ReferenceType)


@irdl_op_definition
class BoxEleSizeOp(_InquiryOp):
    """The size of one element, in bytes."""

    name = "fir.box_elesize"

    val = operand_def(BOX)
    res = result_def(INTEGER)


@irdl_op_definition
class BoxDimsOp(PureOp):
    """One dimension, counted from zero. Its stride is in bytes."""

    name = "fir.box_dims"

    val = operand_def(BOX)
    dim = operand_def(INTEGER)
    lower_bound = result_def(IndexType)
    extent = result_def(IndexType)
    byte_stride = result_def(IndexType)

    SYNTAX: ClassVar[str] = "$val `,` $dim" + SIGNATURE


@irdl_op_definition
class BoxIsAllocOp(_PredicateOp):
    """Whether a box is that of an ALLOCATABLE."""

    name = "fir.box_isalloc"


@irdl_op_definition
class BoxIsArrayOp(_PredicateOp):
    """Whether a box's rank is not zero."""

    name = "fir.box_isarray"


@irdl_op_definition
class BoxIsPtrOp(_PredicateOp):
    """Whether a box is that of a POINTER."""

    name = "fir.box_isptr"


@irdl_op_definition
class IsAssumedSizeOp(_PredicateOp):
    """Whether a box describes an array whose last extent is `*`."""

    name = "fir.is_assumed_size"


@irdl_op_definition
class IsAssumedSizeExtentOp(_PredicateOp):
    """Whether an extent is the one that stands for `*`."""

    name = "fir.is_assumed_size_extent"

    val = operand_def(INTEGER)


@irdl_op_definition
class IsPresentOp(_PredicateOp):
    """Whether an OPTIONAL argument was passed."""

    name = "fir.is_present"

    val = operand_def(OPTIONAL_ARGUMENT)


@irdl_op_definition
class BoxRankOp(FIROp):
    """The rank."""

    name = "fir.box_rank"

    box = operand_def(BOX_OR_ITS_ADDRESS)
    res = result_def(INTEGER)

    traits = traits_def(ReadsReferences())
    SYNTAX: ClassVar[str] = "$box" + SIGNATURE


@irdl_op_definition
class BoxTypeCodeOp(PureOp):
    """The code that `ISO_Fortran_binding.h` gives to the element type."""

    name = "fir.box_typecode"

    box = operand_def(BOX)
    res = result_def(INTEGER)

    SYNTAX: ClassVar[str] = "$box" + SIGNATURE


@irdl_op_definition
class BoxTypeDescOp(PureOp):
    """The description of the dynamic type."""

    name = "fir.box_tdesc"

    box = operand_def(BOX)
    res = result_def(TypeDescType)

    SYNTAX: ClassVar[str] = "$box" + SIGNATURE


@irdl_op_definition
class BoxTotalElementsOp(PureOp):
    """The number of elements."""

    name = "fir.box_total_elements"

    box = operand_def(ANY_BOX)
    res = result_def(INTEGER)

    SYNTAX: ClassVar[str] = "$box" + SIGNATURE


@irdl_op_definition
class IsContiguousBoxOp(PureOp):
    """Whether the whole array, or only its first dimension, has no gaps."""

    name = "fir.is_contiguous_box"

    box = operand_def(ANY_BOX)
    innermost = opt_prop_def(UnitAttr)
    res = result_def(i1)

    SYNTAX: ClassVar[str] = "$box (`innermost` $innermost^):(`whole`)?" + SIGNATURE
