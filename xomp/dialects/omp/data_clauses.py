"""The clauses that say which storage a variable has inside a construct.

Each is a mixin that declares its operands, properties and syntax once. `$arg(...)` in the syntax
gives each operand a region argument, which stands for it inside the construct.
"""

from typing import ClassVar

from xdsl.dialects.builtin import (
    I1,
    I64,
    ArrayAttr,
    DenseArrayBase,
    IntegerAttr,
    SymbolRefAttr,
    UnitAttr,
    i32,
    i64,
)
from xdsl.ir import Attribute
from xdsl.irdl import opt_operand_def, opt_prop_def, var_operand_def

from xomp.dialects.omp import attributes as attrs
from xomp.dialects.omp.base import POINTER_LIKE, OpenMPOp, RegionOp


class AlignClause(OpenMPOp):
    """The alignment of allocated variables, in bytes."""

    align = opt_prop_def(IntegerAttr[I64])
    SYNTAX: ClassVar[str] = "align($int(align))"


class AlignedClause(OpenMPOp):
    """Promises that pointers have these alignments."""

    aligned_vars = var_operand_def(POINTER_LIKE)
    alignments = opt_prop_def(ArrayAttr[IntegerAttr[I64]])
    SYNTAX: ClassVar[str] = "aligned({$aligned_vars : $type(aligned_vars) -> $alignments})"


class AllocateClause(OpenMPOp):
    """The allocator that gives each private variable its storage."""

    allocate_vars = var_operand_def()
    allocator_vars = var_operand_def()
    SYNTAX: ClassVar[str] = (
        "allocate({$allocator_vars : $type(allocator_vars)"
        " -> $allocate_vars : $type(allocate_vars)})"
    )


class AllocatorClause(OpenMPOp):
    """The allocator of an `allocate` directive."""

    allocator = opt_operand_def(i64)
    SYNTAX: ClassVar[str] = "allocator($allocator)"


class CopyprivateClause(OpenMPOp):
    """Variables that one thread broadcasts, each with the function that copies it."""

    copyprivate_vars = var_operand_def(POINTER_LIKE)
    copyprivate_syms = opt_prop_def(ArrayAttr[SymbolRefAttr])
    SYNTAX: ClassVar[str] = (
        "copyprivate({$copyprivate_vars -> $copyprivate_syms : $type(copyprivate_vars)})"
    )


class ExclusiveClause(OpenMPOp):
    """A scan whose result leaves out the current iteration."""

    exclusive_vars = var_operand_def()
    SYNTAX: ClassVar[str] = "exclusive($exclusive_vars : $type(exclusive_vars))"


class HasDeviceAddrClause(RegionOp):
    """Maps of variables that are on the device already."""

    has_device_addr_vars = var_operand_def(POINTER_LIKE)
    SYNTAX: ClassVar[str] = (
        "has_device_addr({$has_device_addr_vars -> $arg(has_device_addr_vars)}"
        " : $type(has_device_addr_vars))"
    )


class HostEvalClause(RegionOp):
    """Values that the host computes, because it needs them to launch the kernel."""

    host_eval_vars = var_operand_def()
    SYNTAX: ClassVar[str] = (
        "host_eval({$host_eval_vars -> $arg(host_eval_vars)} : $type(host_eval_vars))"
    )


class InclusiveClause(OpenMPOp):
    """A scan whose result includes the current iteration."""

    inclusive_vars = var_operand_def()
    SYNTAX: ClassVar[str] = "inclusive($inclusive_vars : $type(inclusive_vars))"


class InReductionClause(RegionOp):
    """A task's part in the reduction of an enclosing construct."""

    in_reduction_vars = var_operand_def(POINTER_LIKE)
    in_reduction_byref = opt_prop_def(DenseArrayBase[I1])
    in_reduction_syms = opt_prop_def(ArrayAttr[SymbolRefAttr])
    SYNTAX: ClassVar[str] = (
        "in_reduction({[byref $byref(in_reduction_byref)]$in_reduction_syms"
        " $in_reduction_vars -> $arg(in_reduction_vars)} : $type(in_reduction_vars))"
    )


class IsDevicePtrClause(OpenMPOp):
    """Pointers that hold device addresses."""

    is_device_ptr_vars = var_operand_def(POINTER_LIKE)
    SYNTAX: ClassVar[str] = "is_device_ptr($is_device_ptr_vars : $type(is_device_ptr_vars))"


class LinearClause(OpenMPOp):
    """Variables that advance by a step in each iteration."""

    linear_vars = var_operand_def()
    linear_step_vars = var_operand_def(i32)
    linear_var_types = opt_prop_def(ArrayAttr[Attribute])
    SYNTAX: ClassVar[str] = "linear({$linear_vars = $linear_step_vars : $type(linear_vars)})"


class MapClause(OpenMPOp):
    """The data to map: results of `omp.map.info`."""

    map_vars = var_operand_def(POINTER_LIKE)
    SYNTAX: ClassVar[str] = "map_entries($map_vars : $type(map_vars))"


class NontemporalClause(OpenMPOp):
    """Variables that are not worth caching."""

    nontemporal_vars = var_operand_def(POINTER_LIKE)
    SYNTAX: ClassVar[str] = "nontemporal($nontemporal_vars : $type(nontemporal_vars))"


class PrivateClause(RegionOp):
    """Variables that get a copy of their own, each made by an `omp.private` recipe."""

    private_vars = var_operand_def()
    private_syms = opt_prop_def(ArrayAttr[SymbolRefAttr])
    private_needs_barrier = opt_prop_def(UnitAttr)
    SYNTAX: ClassVar[str] = (
        "private({$private_syms $private_vars -> $arg(private_vars)} : $type(private_vars))"
        "[ private_barrier$private_needs_barrier]"
    )


class ReductionClause(RegionOp):
    """Variables whose private copies an `omp.declare_reduction` combines at the end."""

    reduction_mod = opt_prop_def(attrs.ReductionModifierAttr)
    reduction_vars = var_operand_def(POINTER_LIKE)
    reduction_byref = opt_prop_def(DenseArrayBase[I1])
    reduction_syms = opt_prop_def(ArrayAttr[SymbolRefAttr])
    SYNTAX: ClassVar[str] = (
        "reduction([mod: $reduction_mod, ]{[byref $byref(reduction_byref)]$reduction_syms"
        " $reduction_vars -> $arg(reduction_vars)} : $type(reduction_vars))"
    )


class TaskReductionClause(RegionOp):
    """Reductions in which the tasks of a group take part."""

    task_reduction_vars = var_operand_def(POINTER_LIKE)
    task_reduction_byref = opt_prop_def(DenseArrayBase[I1])
    task_reduction_syms = opt_prop_def(ArrayAttr[SymbolRefAttr])
    SYNTAX: ClassVar[str] = (
        "task_reduction({[byref $byref(task_reduction_byref)]$task_reduction_syms"
        " $task_reduction_vars -> $arg(task_reduction_vars)} : $type(task_reduction_vars))"
    )


class UseDeviceAddrClause(RegionOp):
    """Variables that stand for their device copies inside the region."""

    use_device_addr_vars = var_operand_def(POINTER_LIKE)
    SYNTAX: ClassVar[str] = (
        "use_device_addr({$use_device_addr_vars -> $arg(use_device_addr_vars)}"
        " : $type(use_device_addr_vars))"
    )


class UseDevicePtrClause(RegionOp):
    """Pointers that hold device addresses inside the region."""

    use_device_ptr_vars = var_operand_def(POINTER_LIKE)
    SYNTAX: ClassVar[str] = (
        "use_device_ptr({$use_device_ptr_vars -> $arg(use_device_ptr_vars)}"
        " : $type(use_device_ptr_vars))"
    )
