"""`omp-lower-cancellation`: turn cancellation points into branches to the end of their region.

It runs before `omp-privatize`, so that each new exit destroys the private copies like any other.
libomp holds the requests, and grants none unless `OMP_CANCELLATION` is true.

- A task simply ends.
- A thread that has seen its loop cancelled skips the rest of its iterations.
- A thread that leaves a parallel region waits at its end, and answers every barrier of the others
  until they have left too. Each barrier written in the region is a cancellation point.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, UnitAttr, i1, i32
from xdsl.ir import Block, Operation, SSAValue
from xdsl.passes import ModulePass

from xomp.abi.runtime import Cancellable
from xomp.dialects import omp
from xomp.dialects.diagnostics import CompileError
from xomp.transforms.builder import Builder
from xomp.transforms.symbols import Symbols
from xomp.transforms.threads.constructs import (
    each_module,
    enclosing,
    erase,
    exits_of,
    is_device_code,
    on_entry,
    whole_loop,
    wsloop_of,
)
from xomp.transforms.threads.libomp import Thread, barrier, fetch_and_add
from xomp.transforms.threads.tasks import ENTER_IF_DISCARDED

Point = omp.CancelOp | omp.CancellationPointOp

_COMPUTED_SCHEDULES = (omp.ClauseScheduleKind.STATIC, omp.ClauseScheduleKind.AUTO)


def _is_requested(b: Builder, kind: Cancellable) -> SSAValue:
    """Cancelling a parallel region also cancels its tasks."""
    if kind is Cancellable.PARALLEL:
        return b.icmp("ne", b.ask_runtime("kmp_get_cancellation_status", kind), 0)
    answer = b.icmp("ne", Thread(b).ask("__kmpc_cancellationpoint", kind), 0)
    if kind is Cancellable.TASKGROUP:
        return b.binary("or", answer, _is_requested(b, Cancellable.PARALLEL))
    return answer


def _is_cancelled(b: Builder, op: Point) -> SSAValue:
    kind = Cancellable[op.cancel_directive.data.name]

    def request() -> list[SSAValue]:
        return [b.icmp("ne", Thread(b).ask("__kmpc_cancel", kind), 0)]

    def check() -> list[SSAValue]:
        return [_is_requested(b, kind)]

    if isinstance(op, omp.CancellationPointOp):
        return check()[0]
    return (b.if_else(op.if_expr, request, check) if op.if_expr else request())[0]


def _leave_if(b: Builder, condition: SSAValue, exit: Block) -> None:
    rest = b.split()
    b.cond_br(condition, exit, rest)
    b.resume(rest)


def _new_exit(op: omp.RegionOp) -> Block:
    terminator = omp.YieldOp if isinstance(op, omp.LoopNestOp) else omp.TerminatorOp
    op.region.add_block(block := Block([terminator.of(location=op.location)]))
    return block


def _is_enabled(b: Builder) -> SSAValue:
    return b.icmp("ne", b.ask_runtime("omp_get_cancellation"), 0)


# Parallel regions


def _poll_team(b: Builder, after_barrier: bool) -> SSAValue:
    """Whether the region is cancelled. Between two barriers, all threads get the same answer."""

    def poll() -> list[SSAValue]:
        if not after_barrier:
            barrier(b)
        answer = _is_requested(b, Cancellable.PARALLEL)
        barrier(b)
        return [answer]

    return b.if_else(_is_enabled(b), poll, lambda: [b.const(0, i1)])[0]


def _ends_in_barrier(op: Operation) -> bool:
    owner = wsloop_of(op.loop_nest) if isinstance(op, omp.LoopWrapper) else op
    if isinstance(owner, omp.WsloopOp | omp.SingleOp):
        return not owner.nowait
    return isinstance(op, omp.BarrierOp)


def _wait_for_team(b: Builder, arrivals: SSAValue, is_complete: SSAValue) -> None:
    """Answers barriers until all threads do. One counts them while a barrier holds the others."""
    fetch_and_add(b, arrivals, b.const(1, i32))
    thread = Thread(b)
    done = b.split()
    b.resume(again := b.new_block())
    with b.if_(b.icmp("ne", thread.ask("__kmpc_barrier_master"), 0)):
        everyone = b.icmp("eq", b.load(i32, arrivals), b.ask_runtime("omp_get_num_threads"))
        with b.if_(everyone):
            b.store(everyone, is_complete)
        thread.call("__kmpc_end_barrier_master")
    b.cond_br(b.load(i1, is_complete), done, again)
    b.resume(done)
    # This clears the request.
    thread.call("__kmpc_cancel_barrier")


def _prepare_parallel(b: Builder, op: omp.ParallelOp) -> Block:
    before = Builder.before(op, b.symbols)
    before.store(before.const(0, i32), arrivals := before.alloca(i32))
    before.store(before.const(0, i1), is_complete := before.alloca(i1))
    normal_exits = exits_of(op.region)
    barriers = [
        child for block in op.region.blocks for child in block.ops if _ends_in_barrier(child)
    ]
    end = b.at_start(meet := _new_exit(op))
    with end.if_(_is_enabled(end)):
        _wait_for_team(end, arrivals, is_complete)
    for exit in normal_exits:
        Builder.before(exit, b.symbols).br(meet)
        erase(exit)
    for child in reversed(barriers):
        after = Builder.after(child, b.symbols)
        _leave_if(after, _poll_team(after, after_barrier=True), meet)
    return meet


def _needs_whole_team(loop: omp.WsloopOp, cancelled: set[Operation | None]) -> bool:
    """libomp's state for a loop is only reset once every thread has been through it.

    It also has room for just one request, so a loop's must never meet its region's.
    """
    is_computed = loop.schedule_kind is None or loop.schedule_kind.data in _COMPUTED_SCHEDULES
    if is_computed and loop.ordered is None and loop.loop_nest not in cancelled:
        return False
    around = enclosing(loop)
    while isinstance(around, omp.TaskgroupOp | omp.TargetDataOp):
        around = enclosing(around)
    return around is None or around in cancelled


def _skip_in_cancelled_region(loop: omp.WsloopOp, symbols: Symbols) -> None:
    b = Builder.after(loop, symbols)
    loop.detach()
    with b.if_(b.icmp("eq", _poll_team(b, after_barrier=False), 0)):
        b.insert(loop)


# Loops and tasks


def _prepare_loop(b: Builder, nest: omp.LoopNestOp) -> Block:
    loop = whole_loop(nest)
    before = Builder.before(loop, b.symbols)
    before.store(before.const(0, i1), is_over := before.alloca(i1))
    exit = _new_exit(nest)
    end = b.at_start(exit)
    end.store(end.const(1, i1), is_over)
    start = on_entry(b, nest.region)
    _leave_if(start, start.load(i1, is_over), exit)
    if (wsloop := wsloop_of(nest)) and not wsloop.nowait:
        wsloop.nowait = UnitAttr()
        thread = Thread(Builder.after(loop, b.symbols))
        thread.call("__kmpc_cancel_barrier")
        # libomp clears the request after its barrier; no thread may make a new one before that.
        thread.call("__kmpc_barrier")
    return exit


def _destroy_if_discarded(b: Builder, task: omp.TaskOp) -> None:
    """A task gets its copies when it is made, so even one that never starts must end properly."""
    if task.private_vars and not task.event_handle:
        task.attributes[ENTER_IF_DISCARDED] = UnitAttr()
        start = on_entry(b, task.region)
        _leave_if(start, _is_requested(start, Cancellable.TASKGROUP), _new_exit(task))


def _prepare(b: Builder, op: Operation | None, point: Point) -> Block:
    """Makes a loop or task cancellable, and gives the block by which it is then left."""
    match op:
        case omp.LoopNestOp():
            return _prepare_loop(b, op)
        case omp.TaskOp():
            return _new_exit(op)
        case _:
            raise CompileError(f"{point.name} must be directly in what it cancels", point)


def _lower(symbols: Symbols, constructs: Sequence[omp.OpenMPOp]) -> None:
    cancelled = {op.parent_op() for op in constructs if isinstance(op, omp.CancelOp)}
    points = [op for op in constructs if isinstance(op, Point)]
    exits: dict[Operation | None, Block] = {}
    regions = [op for op in constructs if isinstance(op, omp.ParallelOp) and op in cancelled]
    for region in regions:
        exits[region] = _prepare_parallel(Builder.before(region, symbols), region)
    # A request on the host does not reach a device, which may not even know of cancellation.
    reaches_device = any(map(is_device_code, cancelled))
    discards_tasks = any(isinstance(op, omp.ParallelOp | omp.TaskOp) for op in cancelled)
    for op in constructs if discards_tasks else ():
        if is_device_code(op) and not reaches_device:
            continue
        if isinstance(op, omp.WsloopOp) and regions and _needs_whole_team(op, cancelled):
            _skip_in_cancelled_region(op, symbols)
        elif isinstance(op, omp.TaskOp):
            _destroy_if_discarded(Builder.before(op, symbols), op)
    for point in points:
        construct = point.parent_op()
        # Only a task is cancelled from elsewhere. Another loop's request is not this one's.
        if construct in cancelled or isinstance(construct, omp.TaskOp):
            if construct not in exits:
                exits[construct] = _prepare(Builder.before(point, symbols), construct, point)
            b = Builder.before(point, symbols)
            _leave_if(b, _is_cancelled(b, point), exits[construct])
        erase(point)


@dataclass(frozen=True)
class LowerCancellationPass(ModulePass):
    """Replaces `omp.cancel` and `omp.cancellation_point` by calls to libomp and branches."""

    name = "omp-lower-cancellation"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for symbols, constructs in each_module(op):
            _lower(symbols, constructs)
