"""How the threads of a cancelled parallel region get to its end.

Every barrier is a cancellation point. A thread that meets one in a called procedure, or in a
`taskgroup`, sets a flag of its own and returns; each caller on the way tests that flag. At the end
of the region it answers the barriers of the others, until they have left too.
"""

from collections.abc import Sequence

from xdsl.dialects.builtin import i1, i8, i32
from xdsl.dialects.llvm import LLVMVoidType
from xdsl.ir import Block, Operation, SSAValue

from xomp.abi.runtime import Cancellable
from xomp.analysis.reach import Reaches
from xomp.dialects import llvm, omp
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder, ptr
from xomp.transforms.threads.constructs import enclosing, erase, exits_of, is_device_code, wsloop_of
from xomp.transforms.threads.libomp import Thread, barrier, fetch_and_add

TRANSPARENT = omp.TaskgroupOp | omp.TargetDataOp
"""Constructs that a barrier may be in."""
_FLAG = ".omp.is_leaving"


def is_requested(b: Builder, kind: Cancellable) -> SSAValue:
    """Cancelling a parallel region also cancels its tasks."""
    if kind is Cancellable.PARALLEL:
        return b.icmp("ne", b.ask_runtime("kmp_get_cancellation_status", kind), 0)
    answer = b.icmp("ne", Thread(b).ask("__kmpc_cancellationpoint", kind), 0)
    if kind is Cancellable.TASKGROUP:
        return b.binary("or", answer, is_requested(b, Cancellable.PARALLEL))
    return answer


def leave_if(b: Builder, condition: SSAValue, exit: Block) -> None:
    rest = b.split()
    b.cond_br(condition, exit, rest)
    b.resume(rest)


def new_exit(op: omp.RegionOp) -> Block:
    terminator = omp.YieldOp if isinstance(op, omp.LoopNestOp) else omp.TerminatorOp
    op.region.add_block(block := Block([terminator.of(location=op.location)]))
    return block


def _is_enabled(b: Builder) -> SSAValue:
    return b.icmp("ne", b.ask_runtime("omp_get_cancellation"), 0)


def poll_team(b: Builder, after_barrier: bool) -> SSAValue:
    """Whether the region is cancelled. Between two barriers, all threads get the same answer."""

    def poll() -> list[SSAValue]:
        if not after_barrier:
            barrier(b)
        answer = is_requested(b, Cancellable.PARALLEL)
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


def _own_flag(b: Builder) -> SSAValue:
    if _FLAG not in b.symbols:
        b.define(_FLAG, i8)
    original = [b.address_of(_FLAG)]
    b.insert(
        op := omp.ThreadprivateOp.create(operands=original, result_types=[ptr], location=b.location)
    )
    return op.results[0]


def _children(op: Operation) -> list[Operation]:
    return [child for block in op.regions[0].blocks for child in block.ops]


def _is_orphaned_barrier(op: Operation) -> bool:
    around = enclosing(op)
    while isinstance(around, TRANSPARENT):
        around = enclosing(around)
    return around is None and _ends_in_barrier(op)


class Unwinding:
    """Finds the ways out of a module's cancelled regions. Ask before changing the module."""

    def __init__(self, symbols: Symbols, regions: Sequence[omp.ParallelOp]) -> None:
        self._symbols, self._reaches = symbols, Reaches(symbols)
        self._on_device = any(map(is_device_code, regions))
        self._points: dict[Operation, list[Operation]] = {}
        """For each region, function or construct to be left, the ops after which that happens."""
        pending: list[Operation] = [*regions]
        while pending:
            if (scope := pending.pop()) not in self._points:
                inner = {child: self._scopes_in(child) for child in _children(scope)}
                self._points[scope] = [op for op in inner if inner[op] or _ends_in_barrier(op)]
                pending += (each for scopes in inner.values() for each in scopes)

    def _scopes_in(self, op: Operation) -> Sequence[Operation]:
        """What a thread enters at `op`, and may have to leave from a barrier."""
        if isinstance(op, TRANSPARENT):
            may_leave = any(
                _ends_in_barrier(each) or self._scopes_in(each) for each in _children(op)
            )
            return [op] if may_leave else []
        return [
            callee
            for callee in (self._reaches.callees(op) if isinstance(op, llvm.CallOp) else ())
            if self._on_device or not is_device_code(callee)
            if any(map(_is_orphaned_barrier, self._reaches.of(callee).constructs))
        ]

    def build(self) -> dict[Operation | None, Block]:
        """Gives the block by which each is left."""
        exits: dict[Operation | None, Block] = {}
        for scope, points in self._points.items():
            b = Builder.before(scope, self._symbols)
            if isinstance(scope, omp.ParallelOp):
                exits[scope] = _meet_at_end(b, scope, not all(map(_ends_in_barrier, points)))
            else:
                exits[scope] = _flagged_exit(b, scope)
            for point in reversed(points):
                after = Builder.after(point, self._symbols)
                leave_if(after, _must_leave(after, point), exits[scope])
        return exits


def _must_leave(b: Builder, point: Operation) -> SSAValue:
    if _ends_in_barrier(point):
        return poll_team(b, after_barrier=True)
    return b.icmp("ne", b.load(i8, _own_flag(b)), 0)


def _flagged_exit(b: Builder, scope: Operation) -> Block:
    if isinstance(scope, llvm.FuncOp):
        scope.body.add_block(exit := Block())
        b, result = b.at_end(exit), scope.function_type.output
        b.ret(*(() if isinstance(result, LLVMVoidType) else (b.zero(result),)))
    else:
        assert isinstance(scope, omp.RegionOp)
        exit = new_exit(scope)
    b = b.at_start(exit)
    b.store(b.const(1, i8), _own_flag(b))
    return exit


def _meet_at_end(b: Builder, op: omp.ParallelOp, uses_flag: bool) -> Block:
    b.store(b.const(0, i32), arrivals := b.alloca(i32))
    b.store(b.const(0, i1), is_complete := b.alloca(i1))
    normal_exits = exits_of(op.region)
    end = b.at_start(meet := new_exit(op))
    with end.if_(_is_enabled(end)):
        if uses_flag:
            end.store(end.const(0, i8), _own_flag(end))
        _wait_for_team(end, arrivals, is_complete)
    for exit in normal_exits:
        Builder.before(exit, b.symbols).br(meet)
        erase(exit)
    return meet
