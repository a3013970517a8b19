"""The device constructs, and the maps that say which data they move."""

from typing import ClassVar

from xdsl.dialects.builtin import (
    I64,
    ArrayAttr,
    BoolAttr,
    DenseArrayBase,
    IndexType,
    IntegerAttr,
    IntegerType,
    StringAttr,
    SymbolRefAttr,
    i64,
)
from xdsl.ir import TypeAttribute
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
from xdsl.traits import IsolatedFromAbove, MemoryAllocEffect, MemoryFreeEffect, NoMemoryEffect

from xomp.dialects.omp import attributes as attrs
from xomp.dialects.omp import control_clauses as control
from xomp.dialects.omp import data_clauses as data
from xomp.dialects.omp.base import INT_LIKE, POINTER_LIKE, SEGMENTED, OpenMPOp


@irdl_op_definition
class MapBoundsOp(OpenMPOp):
    """One dimension of an array section. Its bounds count from zero and are inclusive."""

    name = "omp.map.bounds"
    lower_bound = opt_operand_def(INT_LIKE)
    upper_bound = opt_operand_def(INT_LIKE)
    extent = opt_operand_def(INT_LIKE)
    stride = opt_operand_def(INT_LIKE)
    stride_in_bytes = prop_def(BoolAttr, default_value=BoolAttr.from_bool(False))
    start_idx = opt_operand_def(INT_LIKE)
    result = result_def(attrs.MapBoundsType())
    irdl_options = SEGMENTED
    traits = traits_def(NoMemoryEffect())
    SYNTAX: ClassVar[str] = " | ".join(
        f"{part}(${part} : $type({part}))"
        for part in ("lower_bound", "upper_bound", "extent", "stride", "start_idx")
    )


@irdl_op_definition
class MapInfoOp(OpenMPOp):
    """Describes one mapped object, for the constructs that use its result.

    With `var_ptr_ptr`, the object is what that pointer points to. A record lists the maps of its
    `members`, each with a path of field numbers in `members_index`; with `partial_map`, only
    those members move.
    """

    name = "omp.map.info"
    var_ptr = operand_def(POINTER_LIKE)
    var_type = prop_def(TypeAttribute)
    map_type = prop_def(attrs.ClauseMapFlagsAttr)
    map_capture_type = prop_def(attrs.VariableCaptureKindAttr)
    var_ptr_ptr = opt_operand_def(POINTER_LIKE)
    members = var_operand_def(POINTER_LIKE)
    members_index = opt_prop_def(ArrayAttr[ArrayAttr[IntegerAttr[I64]]])
    bounds = var_operand_def(attrs.MapBoundsType())
    mapper_id = opt_prop_def(SymbolRefAttr)
    var_name = opt_prop_def(StringAttr, prop_name="name")
    partial_map = prop_def(BoolAttr, default_value=BoolAttr.from_bool(False))
    omp_ptr = result_def(POINTER_LIKE)
    irdl_options = SEGMENTED
    FORMAT: ClassVar[str] = (
        " var_ptr($var_ptr : $type(var_ptr), $var_type)$clauses -> $type(omp_ptr)$attributes"
    )
    SYNTAX: ClassVar[str] = (
        "map_clauses($map_flags(map_type)) | capture($map_capture_type)"
        " | var_ptr_ptr($var_ptr_ptr : $type(var_ptr_ptr)) | mapper($mapper_id)"
        " | members($members : {$path(members_index)} : $type(members)) | bounds($bounds)"
    )

    @property
    def member_paths(self) -> tuple[tuple[int, ...], ...]:
        """`members_index` as plain numbers."""
        return tuple(tuple(step.value.data for step in path) for path in self.members_index or ())


@irdl_op_definition
class TargetOp(
    data.AllocateClause,
    control.BareClause,
    control.DependClause,
    control.DeviceClause,
    data.HasDeviceAddrClause,
    data.HostEvalClause,
    control.IfClause,
    data.InReductionClause,
    data.IsDevicePtrClause,
    data.MapClause,
    control.NowaitClause,
    data.PrivateClause,
    control.ThreadLimitClause,
):
    """Runs its region on a device. The region sees nothing but its own arguments.

    `private_maps` gives, for each private variable, the position in `map_vars` of the map that
    brings its original to the device, or -1.
    """

    name = "omp.target"
    kernel_type = opt_prop_def(attrs.KernelTypeAttr)
    private_maps = opt_prop_def(DenseArrayBase[I64])
    irdl_options = SEGMENTED
    traits = traits_def(IsolatedFromAbove())
    SYNTAX: ClassVar[str] = (
        "kernel_type($kernel_type)"
        " | map_entries({$map_vars -> $arg(map_vars)} : $type(map_vars))"
        " | private({$private_syms $private_vars -> $arg(private_vars)"
        r"[ \[map_idx=$dense(private_maps)\]]} : $type(private_vars))"
        "[ private_barrier$private_needs_barrier]"
    )


@irdl_op_definition
class TargetDataOp(
    control.DeviceClause,
    control.IfClause,
    data.MapClause,
    data.UseDeviceAddrClause,
    data.UseDevicePtrClause,
):
    """Keeps data mapped while its region runs on the host."""

    name = "omp.target_data"
    irdl_options = SEGMENTED


class StandaloneDataOp(
    control.DependClause,
    control.DeviceClause,
    control.IfClause,
    data.MapClause,
    control.NowaitClause,
):
    """A data directive without a region."""

    irdl_options = SEGMENTED


@irdl_op_definition
class TargetEnterDataOp(StandaloneDataOp):
    """Maps data, until an `omp.target_exit_data` unmaps it."""

    name = "omp.target_enter_data"


@irdl_op_definition
class TargetExitDataOp(StandaloneDataOp):
    """Unmaps data."""

    name = "omp.target_exit_data"


@irdl_op_definition
class TargetUpdateOp(StandaloneDataOp):
    """Copies mapped data to or from the device."""

    name = "omp.target_update"


@irdl_op_definition
class TargetAllocMemOp(OpenMPOp):
    """Allocates device memory for a value of `in_type`, and gives its address as an integer."""

    name = "omp.target_allocmem"
    device = operand_def(IntegerType)
    in_type = prop_def(TypeAttribute)
    uniq_name = opt_prop_def(StringAttr)
    bindc_name = opt_prop_def(StringAttr)
    typeparams = var_operand_def(INT_LIKE)
    shape = var_operand_def(INT_LIKE)
    result = result_def(i64)
    irdl_options = SEGMENTED
    traits = traits_def(MemoryAllocEffect())
    FORMAT: ClassVar[str] = (
        " $device : $type(device), $in_type[($typeparams : $type(typeparams))]"
        "[, $index(shape)]$attributes"
    )

    def needs_generic_syntax(self) -> bool:
        return any(extent.type != IndexType() for extent in self.shape)


@irdl_op_definition
class TargetFreeMemOp(OpenMPOp):
    """Frees what `omp.target_allocmem` allocated."""

    name = "omp.target_freemem"
    device = operand_def(IntegerType)
    heapref = operand_def(i64)
    traits = traits_def(MemoryFreeEffect())
    FORMAT: ClassVar[str] = " $device, $heapref$attributes : $type(device), $type(heapref)"
