"""`omp-lower-cancellation`: turn cancellation points into branches to the end of their region.

It runs before `omp-privatize`, so that each new exit destroys the private copies like any other.
libomp holds the requests, and grants none unless `OMP_CANCELLATION` is true.

- A task simply ends.
- A thread that has seen its loop cancelled skips the rest of its iterations.
- A parallel region is left as `unwinding` describes.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, UnitAttr, i1
from xdsl.ir import Block, Operation, SSAValue
from xdsl.passes import ModulePass

from xomp.abi.runtime import Cancellable
from xomp.analysis.unit import anywhere
from xomp.dialects import omp
from xomp.dialects.diagnostics import CompileError
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder, apply_patterns, pattern
from xomp.rewrite.constructs import (
    each_module,
    enclosing,
    is_device_code,
    on_entry,
    whole_loop,
    wsloop_of,
)
from xomp.transforms.threads.libomp import Thread
from xomp.transforms.threads.tasks import ENTER_IF_DISCARDED
from xomp.transforms.threads.unwinding import (
    TRANSPARENT,
    Unwinding,
    is_requested,
    leave_if,
    new_exit,
    poll_team,
)

Point = omp.CancelOp | omp.CancellationPointOp
Cancelled = set[Operation | None]
"""The constructs that have an `omp.cancel` directly in them."""

_COMPUTED_SCHEDULES = (omp.ClauseScheduleKind.STATIC, omp.ClauseScheduleKind.AUTO)


def _is_cancelled(b: Builder, op: Point) -> SSAValue:
    kind = Cancellable[op.cancel_directive.data.name]

    def request() -> list[SSAValue]:
        return [b.icmp("ne", Thread(b).ask("__kmpc_cancel", kind), 0)]

    def check() -> list[SSAValue]:
        return [is_requested(b, kind)]

    if isinstance(op, omp.CancellationPointOp):
        return check()[0]
    return (b.if_else(op.if_expr, request, check) if op.if_expr else request())[0]


def _is_reached(op: Operation, cancelled: Cancelled) -> bool:
    """A request on the host does not reach a device, which may not even know of cancellation."""
    return not is_device_code(op) or any(map(is_device_code, cancelled))


def _needs_whole_team(loop: omp.WsloopOp, cancelled: Cancelled) -> bool:
    """libomp's state for a loop is only reset once every thread has been through it.

    It also has room for just one request, so a loop's must never meet its region's.
    """
    is_computed = loop.schedule_kind is None or loop.schedule_kind.data in _COMPUTED_SCHEDULES
    if is_computed and loop.ordered is None and loop.loop_nest not in cancelled:
        return False
    around = enclosing(loop)
    while isinstance(around, TRANSPARENT):
        around = enclosing(around)
    return around is None or around in cancelled


@pattern
def skip_in_cancelled_region(loop: omp.WsloopOp, b: Builder, cancelled: Cancelled) -> None:
    if _is_reached(loop, cancelled) and _needs_whole_team(loop, cancelled):
        b = b.behind(loop)
        loop.detach()
        with b.if_(b.icmp("eq", poll_team(b, after_barrier=False), 0)):
            b.insert(loop)


def _prepare_loop(b: Builder, nest: omp.LoopNestOp) -> Block:
    loop = whole_loop(nest)
    before = b.at_op(loop)
    before.store(before.const(0, i1), is_over := before.alloca(i1))
    exit = new_exit(nest)
    end = b.at_start(exit)
    end.store(end.const(1, i1), is_over)
    start = on_entry(b, nest.region)
    leave_if(start, start.load(i1, is_over), exit)
    if (wsloop := wsloop_of(nest)) and not wsloop.nowait:
        wsloop.nowait = UnitAttr()
        thread = Thread(before.behind(loop))
        thread.call("__kmpc_cancel_barrier")
        # libomp clears the request after its barrier; no thread may make a new one before that.
        thread.call("__kmpc_barrier")
    return exit


@pattern
def destroy_if_discarded(task: omp.TaskOp, b: Builder, cancelled: Cancelled) -> None:
    """A task gets its copies when it is made, so even one that never starts must end properly."""
    if task.private_vars and not task.event_handle and _is_reached(task, cancelled):
        task.attributes[ENTER_IF_DISCARDED] = UnitAttr()
        start = on_entry(b, task.region)
        leave_if(start, is_requested(start, Cancellable.TASKGROUP), new_exit(task))


def _prepare(b: Builder, op: Operation | None, point: Point) -> Block:
    """Makes a loop or task cancellable, and gives the block by which it is then left."""
    match op:
        case omp.LoopNestOp():
            return _prepare_loop(b, op)
        case omp.TaskOp():
            return new_exit(op)
        case _:
            raise CompileError(f"{point.name} must be directly in what it cancels", point)


@pattern
def lower_point(
    point: Point, b: Builder, cancelled: Cancelled, exits: dict[Operation | None, Block]
) -> None:
    construct = point.parent_op()
    # Only a task is cancelled from elsewhere. Another loop's request is not this one's.
    if construct in cancelled or isinstance(construct, omp.TaskOp):
        if construct not in exits:
            exits[construct] = _prepare(b, construct, point)
        b = b.at_op(point)
        leave_if(b, _is_cancelled(b, point), exits[construct])
    b.erase(point)


def _concerns(
    symbols: Symbols, topic: str, holds_here: bool, constructs: Sequence[Operation], kind: type
) -> bool:
    """Whether there is a cancellation in the program that constructs of this kind must heed."""
    is_relevant = holds_here or any(isinstance(op, kind) for op in constructs)
    return is_relevant and anywhere(symbols.module, topic, holds_here)


def _lower(symbols: Symbols, constructs: Sequence[omp.OpenMPOp]) -> None:
    cancelled = {op.parent_op() for op in constructs if isinstance(op, omp.CancelOp)}
    regions = [op for op in constructs if isinstance(op, omp.ParallelOp) and op in cancelled]
    exits = Unwinding(symbols, regions).build()
    cancels_tasks = any(isinstance(op, omp.ParallelOp | omp.TaskOp) for op in cancelled)
    discards_tasks = _concerns(symbols, "discards tasks", cancels_tasks, constructs, omp.TaskOp)
    cancels_regions = _concerns(symbols, "cancels regions", bool(regions), constructs, omp.WsloopOp)
    preparations = [skip_in_cancelled_region] if cancels_regions else []
    preparations += [destroy_if_discarded] if discards_tasks else []
    if preparations:
        patterns = [each.given(cancelled) for each in preparations]
        apply_patterns(symbols.module, patterns, symbols=symbols, nested=False)
    if any(isinstance(op, Point) for op in constructs):
        patterns = [lower_point.given(cancelled, exits)]
        apply_patterns(symbols.module, patterns, symbols=symbols, nested=False)


@dataclass(frozen=True)
class LowerCancellationPass(ModulePass):
    """Replaces `omp.cancel` and `omp.cancellation_point` by calls to libomp and branches."""

    name = "omp-lower-cancellation"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for symbols, constructs in each_module(op, always=True):
            _lower(symbols, constructs)
