"""`omp-lower-cancellation`: turn cancellation points into branches to the end of their region.

It runs before `omp-privatize`, so that each new exit destroys the private copies like any other.
libomp holds the requests, and grants none unless `OMP_CANCELLATION` is true.

- A task simply ends.
- A thread that has seen its loop cancelled skips the rest of its iterations.
- A thread that leaves a parallel region first meets the others at a barrier. Every barrier in
  such a region is a cancellation point, so they learn of it there, and leave as well.
"""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, UnitAttr, i1
from xdsl.ir import Block, Operation, SSAValue
from xdsl.passes import ModulePass

from xomp.abi.runtime import Cancellable
from xomp.dialects import omp
from xomp.dialects.diagnostics import CompileError
from xomp.transforms.builder import Builder
from xomp.transforms.threads.constructs import (
    each_module,
    erase,
    exits_of,
    on_entry,
    whole_loop,
    wsloop_of,
)
from xomp.transforms.threads.libomp import Thread

Point = omp.CancelOp | omp.CancellationPointOp


def _is_cancelled(b: Builder, op: Point) -> SSAValue:
    thread, kind = Thread(b), Cancellable[op.cancel_directive.data.name]

    def request() -> list[SSAValue]:
        return [thread.ask("__kmpc_cancel", kind)]

    def check() -> list[SSAValue]:
        return [thread.ask("__kmpc_cancellationpoint", kind)]

    if isinstance(op, omp.CancellationPointOp):
        (answer,) = check()
    else:
        (answer,) = b.if_else(op.if_expr, request, check) if op.if_expr else request()
    return b.icmp("ne", answer, 0)


def _leave_if(b: Builder, condition: SSAValue, exit: Block) -> None:
    rest = b.split()
    b.cond_br(condition, exit, rest)
    b.resume(rest)


def _new_exit(op: omp.RegionOp) -> Block:
    terminator = omp.YieldOp if isinstance(op, omp.LoopNestOp) else omp.TerminatorOp
    op.region.add_block(block := Block([terminator.of(location=op.location)]))
    return block


def _cancel_barrier(b: Builder) -> SSAValue:
    """Whether the parallel region was cancelled. Also clears any request to cancel a loop."""
    thread = Thread(b)
    answer = b.icmp("ne", thread.ask("__kmpc_cancel_barrier"), 0)
    # libomp reads the request after its barrier; no thread may make a new one before all have.
    thread.call("__kmpc_barrier")
    # In a team of one, a request can only be a loop's.
    return b.binary("and", answer, b.icmp("ne", b.ask_runtime("omp_get_num_threads"), 1))


def _take_barrier(b: Builder, op: Operation) -> Builder | None:
    """Removes the barrier that `op` is or ends in, and gives a builder at its place."""
    after = Builder.after(op, b.symbols)
    if isinstance(op, omp.BarrierOp):
        erase(op)
        return after
    owner = wsloop_of(op.loop_nest) if isinstance(op, omp.LoopWrapper) else op
    if not isinstance(owner, omp.WsloopOp | omp.SingleOp) or owner.nowait:
        return None
    if isinstance(owner, omp.SingleOp) and owner.copyprivate_vars:
        return None
    owner.nowait = UnitAttr()
    return after


def _prepare_loop(b: Builder, nest: omp.LoopNestOp) -> Block:
    loop = whole_loop(nest)
    before = Builder.before(loop, b.symbols)
    before.store(before.const(0, i1), is_over := before.alloca(i1))
    exit = _new_exit(nest)
    end = b.at_start(exit)
    end.store(end.const(1, i1), is_over)
    start = on_entry(b, nest.region)
    _leave_if(start, start.load(i1, is_over), exit)
    if after := _take_barrier(b, loop):
        _cancel_barrier(after)
    return exit


def _prepare_parallel(b: Builder, op: omp.ParallelOp) -> Block:
    normal_exits = exits_of(op.region)
    inner = [child for block in op.region.blocks for child in block.ops]
    meet, leave = _new_exit(op), _new_exit(op)
    _cancel_barrier(b.at_start(meet))
    for exit in normal_exits:
        Builder.before(exit, b.symbols).br(meet)
        erase(exit)
    for child in reversed(inner):
        if child.parent and child.next_op and (after := _take_barrier(b, child)):
            _leave_if(after, _cancel_barrier(after), leave)
    return meet


def _prepare(b: Builder, op: Operation | None, point: Point) -> Block:
    """Makes a construct cancellable, and gives the block by which it is then left."""
    match op:
        case omp.ParallelOp():
            return _prepare_parallel(b, op)
        case omp.LoopNestOp():
            return _prepare_loop(b, op)
        case omp.TaskOp():
            return _new_exit(op)
        case _:
            raise CompileError(f"{point.name} must be directly in what it cancels", point)


@dataclass(frozen=True)
class LowerCancellationPass(ModulePass):
    """Replaces `omp.cancel` and `omp.cancellation_point` by calls to libomp and branches."""

    name = "omp-lower-cancellation"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for symbols, constructs in each_module(op):
            points = [point for point in constructs if isinstance(point, Point)]
            exits: dict[Operation | None, Block] = {}
            # Parallel regions first: they take over the barriers of the loops in them.
            for point in sorted(
                points, key=lambda p: not isinstance(p.parent_op(), omp.ParallelOp)
            ):
                construct = point.parent_op()
                if construct not in exits:
                    exits[construct] = _prepare(Builder.before(point, symbols), construct, point)
                b = Builder.before(point, symbols)
                _leave_if(b, _is_cancelled(b, point), exits[construct])
                erase(point)
