"""The constructs that create threads and tasks, share work among them and synchronize them."""

from typing import ClassVar

from xdsl.dialects.builtin import SymbolRefAttr, UnitAttr
from xdsl.ir import TypeAttribute
from xdsl.irdl import (
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    prop_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.traits import HasParent, IsTerminator, Pure

from xomp.dialects.omp import attributes as attrs
from xomp.dialects.omp import control_clauses as control
from xomp.dialects.omp import data_clauses as data
from xomp.dialects.omp.base import POINTER_LIKE, SEGMENTED, OpenMPOp, RegionOp


@irdl_op_definition
class TerminatorOp(OpenMPOp):
    """Ends the region of a construct."""

    name = "omp.terminator"
    traits = traits_def(IsTerminator(), Pure())


@irdl_op_definition
class YieldOp(OpenMPOp):
    """Ends an iteration, or gives the result of a recipe or an atomic update."""

    name = "omp.yield"
    values = var_operand_def()
    traits = traits_def(IsTerminator(), Pure())
    FORMAT: ClassVar[str] = "[($values : $type(values))]$attributes"


@irdl_op_definition
class ParallelOp(
    data.AllocateClause,
    control.IfClause,
    control.NumThreadsClause,
    data.PrivateClause,
    control.ProcBindClause,
    data.ReductionClause,
):
    """Runs its region once on each thread of a new team."""

    name = "omp.parallel"
    irdl_options = SEGMENTED


@irdl_op_definition
class TeamsOp(
    data.AllocateClause,
    control.IfClause,
    control.NumTeamsClause,
    data.PrivateClause,
    data.ReductionClause,
    control.ThreadLimitClause,
):
    """Runs its region once on the first thread of each team of a new league."""

    name = "omp.teams"
    irdl_options = SEGMENTED


@irdl_op_definition
class SectionsOp(
    data.AllocateClause, control.NowaitClause, data.PrivateClause, data.ReductionClause
):
    """Deals the `omp.section` ops in its region to the threads of the team."""

    name = "omp.sections"
    irdl_options = SEGMENTED


@irdl_op_definition
class SectionOp(RegionOp):
    """One section. Its region arguments repeat those of the enclosing `omp.sections`."""

    name = "omp.section"
    traits = traits_def(HasParent(SectionsOp))


@irdl_op_definition
class SingleOp(
    data.AllocateClause, data.CopyprivateClause, control.NowaitClause, data.PrivateClause
):
    """Runs its region on one thread of the team."""

    name = "omp.single"
    irdl_options = SEGMENTED


@irdl_op_definition
class WorkshareOp(control.NowaitClause, RegionOp):
    """Shares the array statements in its region among the threads of the team."""

    name = "omp.workshare"


@irdl_op_definition
class WorkdistributeOp(RegionOp):
    """Shares the array statements in its region among the teams of the league."""

    name = "omp.workdistribute"


@irdl_op_definition
class MasterOp(RegionOp):
    """Runs its region on thread 0 alone."""

    name = "omp.master"


@irdl_op_definition
class MaskedOp(control.FilterClause, RegionOp):
    """Runs its region on the thread that the filter names, or on thread 0."""

    name = "omp.masked"


@irdl_op_definition
class TaskOp(
    data.AllocateClause,
    control.DependClause,
    control.FinalClause,
    control.IfClause,
    data.InReductionClause,
    control.MergeableClause,
    control.PriorityClause,
    data.PrivateClause,
    control.UntiedClause,
    control.DetachClause,
):
    """Packs its region as a task, which any thread of the team may run later."""

    name = "omp.task"
    irdl_options = SEGMENTED


@irdl_op_definition
class TaskgroupOp(data.AllocateClause, data.TaskReductionClause):
    """Runs its region, then waits for every task that descends from it."""

    name = "omp.taskgroup"
    irdl_options = SEGMENTED


@irdl_op_definition
class TaskwaitOp(control.DependClause, control.NowaitClause):
    """Waits for the children of the current task."""

    name = "omp.taskwait"


@irdl_op_definition
class DepobjOp(control.DependClause):
    """Makes a depend object hold a list of dependences. MLIR does not have it.

    Or it adds them to the object's list, gives all of that list another kind, or frees it.
    """

    name = "omp.depobj"
    depobj = operand_def(POINTER_LIKE)
    append = opt_prop_def(UnitAttr)
    update = opt_prop_def(attrs.ClauseTaskDependAttr)
    destroy = opt_prop_def(UnitAttr)
    FORMAT: ClassVar[str] = "($depobj : $type(depobj))$clauses$attributes"
    SYNTAX: ClassVar[str] = "append$append | update($dependence(update)) | destroy$destroy"


@irdl_op_definition
class TaskyieldOp(OpenMPOp):
    """Lets the thread run another task."""

    name = "omp.taskyield"


@irdl_op_definition
class BarrierOp(OpenMPOp):
    """Waits for all threads and tasks of the team."""

    name = "omp.barrier"


@irdl_op_definition
class FlushOp(OpenMPOp):
    """A memory fence."""

    name = "omp.flush"
    varList = var_operand_def()
    FORMAT: ClassVar[str] = "[($varList : $type(varList))]$attributes"


@irdl_op_definition
class CriticalOp(RegionOp):
    """Runs its region under the lock that it names, or under the one unnamed lock."""

    name = "omp.critical"
    critical_name = opt_prop_def(SymbolRefAttr, prop_name="name")
    FORMAT: ClassVar[str] = "[($name)] $region$attributes"


@irdl_op_definition
class OrderedOp(control.DoacrossClause):
    """Waits for earlier iterations of the enclosing loop, or announces this one."""

    name = "omp.ordered"


@irdl_op_definition
class OrderedRegionOp(RegionOp):
    """Runs its region in the order of the iterations of the enclosing loop."""

    name = "omp.ordered.region"
    par_level_simd = opt_prop_def(UnitAttr)
    SYNTAX: ClassVar[str] = "par_level_simd$par_level_simd"


@irdl_op_definition
class AtomicReadOp(control.HintClause, control.MemoryOrderClause):
    """Reads `x` atomically, and stores the value to `v`."""

    name = "omp.atomic.read"
    x = operand_def(POINTER_LIKE)
    v = operand_def(POINTER_LIKE)
    element_type = prop_def(TypeAttribute)
    FORMAT: ClassVar[str] = " $v = $x$clauses : $type(v), $type(x), $element_type$attributes"


@irdl_op_definition
class AtomicWriteOp(control.HintClause, control.MemoryOrderClause):
    """Stores `expr` to `x` atomically."""

    name = "omp.atomic.write"
    x = operand_def(POINTER_LIKE)
    expr = operand_def()
    FORMAT: ClassVar[str] = " $x = $expr$clauses : $type(x), $type(expr)$attributes"


@irdl_op_definition
class AtomicUpdateOp(control.HintClause, control.MemoryOrderClause, RegionOp):
    """Replaces `x` atomically by what the region yields for its old value."""

    name = "omp.atomic.update"
    x = operand_def(POINTER_LIKE)
    atomic_control = opt_prop_def(attrs.AtomicControlAttr)
    FORMAT: ClassVar[str] = "$clauses $x : $type(x) $region$attributes"


@irdl_op_definition
class AtomicCaptureOp(control.HintClause, control.MemoryOrderClause, RegionOp):
    """Runs an atomic read and an atomic update or write of one variable as one step."""

    name = "omp.atomic.capture"
    FORMAT: ClassVar[str] = "$clauses $unterminated(region)$attributes"


@irdl_op_definition
class CancelOp(control.CancelDirectiveNameClause, control.IfClause):
    """Asks the innermost region of one kind to end early."""

    name = "omp.cancel"


@irdl_op_definition
class CancellationPointOp(control.CancelDirectiveNameClause):
    """Leaves the innermost region of one kind if it has been cancelled."""

    name = "omp.cancellation_point"


@irdl_op_definition
class ThreadprivateOp(OpenMPOp):
    """The address of the current thread's copy of a global."""

    name = "omp.threadprivate"
    sym_addr = operand_def(POINTER_LIKE)
    tls_addr = result_def(POINTER_LIKE)
    FORMAT: ClassVar[str] = " $sym_addr : $type(sym_addr) -> $type(tls_addr)$attributes"


@irdl_op_definition
class AllocateDirOp(data.AlignClause, data.AllocatorClause):
    """Says which allocator gives variables their storage."""

    name = "omp.allocate_dir"
    varList = var_operand_def()
    irdl_options = SEGMENTED
    FORMAT: ClassVar[str] = "($varList : $type(varList))$clauses$attributes"
