"""The clauses that say when, where and on how many threads a construct runs.

Each is a mixin that declares its operands, properties and syntax once, so that a pass can ask
`isinstance(op, IfClause)` of any op.
"""

from typing import ClassVar

from xdsl.dialects.builtin import I64, ArrayAttr, IntegerAttr, IntegerType, UnitAttr, i1, i64
from xdsl.irdl import opt_operand_def, opt_prop_def, prop_def, var_operand_def

from xomp.dialects.omp import attributes as attrs
from xomp.dialects.omp.base import INT_LIKE, POINTER_LIKE, OpenMPOp


class BareClause(OpenMPOp):
    """The kernel runs like a CUDA kernel, without the OpenMP runtime."""

    bare = opt_prop_def(UnitAttr)
    SYNTAX: ClassVar[str] = "ompx_bare$bare"


class BindClause(OpenMPOp):
    """The threads that share the iterations of an `omp.loop`."""

    bind_kind = opt_prop_def(attrs.ClauseBindKindAttr)
    SYNTAX: ClassVar[str] = "bind($bind_kind)"


class CancelDirectiveNameClause(OpenMPOp):
    """The kind of enclosing region that is cancelled."""

    cancel_directive = prop_def(attrs.ClauseCancellationConstructTypeAttr)
    SYNTAX: ClassVar[str] = "cancellation_construct_type($cancel_directive)"


class DependClause(OpenMPOp):
    """Orders sibling tasks by the addresses that they read and write."""

    depend_kinds = opt_prop_def(ArrayAttr[attrs.ClauseTaskDependAttr])
    depend_vars = var_operand_def(POINTER_LIKE)
    SYNTAX: ClassVar[str] = (
        "depend({$dependence(depend_kinds) -> $depend_vars : $type(depend_vars)})"
    )


class DetachClause(OpenMPOp):
    """The task completes only when this event is fulfilled."""

    event_handle = opt_operand_def(POINTER_LIKE)
    SYNTAX: ClassVar[str] = "detach($event_handle : $type(event_handle))"


class DeviceClause(OpenMPOp):
    """The number of the device."""

    device = opt_operand_def(IntegerType)
    SYNTAX: ClassVar[str] = "device($device : $type(device))"


class DistScheduleClause(OpenMPOp):
    """How iterations are dealt to teams."""

    dist_schedule_static = opt_prop_def(UnitAttr)
    dist_schedule_chunk_size = opt_operand_def(INT_LIKE)
    SYNTAX: ClassVar[str] = (
        "dist_schedule_static$dist_schedule_static | "
        "dist_schedule_chunk_size($dist_schedule_chunk_size : $type(dist_schedule_chunk_size))"
    )


class DoacrossClause(OpenMPOp):
    """The iterations that are awaited or announced, `doacross_num_loops` values each."""

    doacross_depend_type = opt_prop_def(attrs.ClauseDependAttr)
    doacross_num_loops = opt_prop_def(IntegerAttr[I64])
    doacross_depend_vars = var_operand_def()
    SYNTAX: ClassVar[str] = (
        "depend_type($doacross_depend_type) | "
        "depend_vec($doacross_depend_vars : $type(doacross_depend_vars))"
    )


class FilterClause(OpenMPOp):
    """The thread that runs a `masked` region."""

    filtered_thread_id = opt_operand_def(INT_LIKE)
    SYNTAX: ClassVar[str] = "filter($filtered_thread_id : $type(filtered_thread_id))"


class FinalClause(OpenMPOp):
    """If true, the tasks that this task creates run at once."""

    final = opt_operand_def(i1)
    SYNTAX: ClassVar[str] = "final($final)"


class GrainsizeClause(OpenMPOp):
    """The number of iterations in each task."""

    grainsize_mod = opt_prop_def(attrs.ClauseGrainsizeTypeAttr)
    grainsize = opt_operand_def(INT_LIKE)
    SYNTAX: ClassVar[str] = "grainsize([$grainsize_mod, ]$grainsize: $type(grainsize))"


class HintClause(OpenMPOp):
    """The expected contention, as the bits of `omp_sync_hint_t`."""

    hint = opt_prop_def(IntegerAttr[I64], default_value=IntegerAttr(0, i64))
    SYNTAX: ClassVar[str] = "hint($hints(hint))"

    def needs_generic_syntax(self) -> bool:
        # Only the four standard bits have keywords; the others belong to vendors.
        return not 0 <= self.hint.value.data < 16


class IfClause(OpenMPOp):
    """If false, the construct runs on the encountering thread or device alone."""

    if_expr = opt_operand_def(i1)
    SYNTAX: ClassVar[str] = "if($if_expr)"


class MemoryOrderClause(OpenMPOp):
    """The ordering of an atomic access."""

    memory_order = opt_prop_def(attrs.ClauseMemoryOrderKindAttr)
    SYNTAX: ClassVar[str] = "memory_order($memory_order)"


class MergeableClause(OpenMPOp):
    """An undeferred task may share its parent's variables."""

    mergeable = opt_prop_def(UnitAttr)
    SYNTAX: ClassVar[str] = "mergeable$mergeable"


class NogroupClause(OpenMPOp):
    """A task loop does not wait for its tasks."""

    nogroup = opt_prop_def(UnitAttr)
    SYNTAX: ClassVar[str] = "nogroup$nogroup"


class NowaitClause(OpenMPOp):
    """Drops the barrier at the end of a construct, or defers a device construct."""

    nowait = opt_prop_def(UnitAttr)
    SYNTAX: ClassVar[str] = "nowait$nowait"


class NumTasksClause(OpenMPOp):
    """The number of tasks that a task loop creates."""

    num_tasks_mod = opt_prop_def(attrs.ClauseNumTasksTypeAttr)
    num_tasks = opt_operand_def(INT_LIKE)
    SYNTAX: ClassVar[str] = "num_tasks([$num_tasks_mod, ]$num_tasks: $type(num_tasks))"


class NumTeamsClause(OpenMPOp):
    """Bounds on the number of teams."""

    num_teams_lower = opt_operand_def(IntegerType)
    num_teams_upper = opt_operand_def(IntegerType)
    SYNTAX: ClassVar[str] = (
        "num_teams([$num_teams_lower : $type(num_teams_lower)]"
        " to $num_teams_upper : $type(num_teams_upper))"
    )


class NumThreadsClause(OpenMPOp):
    """The size of the team."""

    num_threads = opt_operand_def(INT_LIKE)
    SYNTAX: ClassVar[str] = "num_threads($num_threads : $type(num_threads))"


class OrderClause(OpenMPOp):
    """Iterations may run in any order, or at once."""

    order = opt_prop_def(attrs.ClauseOrderKindAttr)
    order_mod = opt_prop_def(attrs.OrderModifierAttr)
    SYNTAX: ClassVar[str] = "order([$order_mod:]$order)"


class OrderedClause(OpenMPOp):
    """The loop holds ordered regions (0), or dependences across this many loops."""

    ordered = opt_prop_def(IntegerAttr[I64])
    SYNTAX: ClassVar[str] = "ordered($int(ordered))"


class PriorityClause(OpenMPOp):
    """Tasks of higher priority should run first."""

    priority = opt_operand_def(IntegerType)
    SYNTAX: ClassVar[str] = "priority($priority : $type(priority))"


class ProcBindClause(OpenMPOp):
    """Where the threads of the team are placed."""

    proc_bind_kind = opt_prop_def(attrs.ClauseProcBindKindAttr)
    SYNTAX: ClassVar[str] = "proc_bind($proc_bind_kind)"


class SafelenClause(OpenMPOp):
    """At most this many iterations may run at once."""

    safelen = opt_prop_def(IntegerAttr[I64])
    SYNTAX: ClassVar[str] = "safelen($int(safelen))"


class ScheduleClause(OpenMPOp):
    """How iterations are dealt to threads."""

    schedule_kind = opt_prop_def(attrs.ClauseScheduleKindAttr)
    schedule_chunk = opt_operand_def()
    schedule_mod = opt_prop_def(attrs.ScheduleModifierAttr)
    schedule_simd = opt_prop_def(UnitAttr)
    SYNTAX: ClassVar[str] = (
        "schedule($schedule_kind[ = $schedule_chunk : $type(schedule_chunk)]"
        "[, $schedule_mod[, simd$schedule_simd]])"
    )


class SimdlenClause(OpenMPOp):
    """The preferred number of iterations to run at once."""

    simdlen = opt_prop_def(IntegerAttr[I64])
    SYNTAX: ClassVar[str] = "simdlen($int(simdlen))"


class ThreadLimitClause(OpenMPOp):
    """The most threads that a team may have."""

    thread_limit = opt_operand_def(IntegerType)
    SYNTAX: ClassVar[str] = "thread_limit($thread_limit : $type(thread_limit))"


class UntiedClause(OpenMPOp):
    """A suspended task may resume on another thread."""

    untied = opt_prop_def(UnitAttr)
    SYNTAX: ClassVar[str] = "untied$untied"
