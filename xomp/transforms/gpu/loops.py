"""Loops: neighbouring threads take neighbouring iterations, so that their accesses coalesce.

`distribute parallel do` is one grid-stride loop, or with `spmd_no_loop` one bounds test. A static
schedule that the program states is followed exactly. Any other schedule leaves the choice open,
and its chunks are dealt out in turn.
"""

from collections.abc import Generator
from contextlib import ExitStack, contextmanager

from xdsl.dialects.builtin import i64
from xdsl.ir import SSAValue

from xomp.abi import gpu
from xomp.dialects import omp
from xomp.dialects.diagnostics import unsupported
from xomp.rewrite import Builder, pattern
from xomp.rewrite.constructs import is_exit, wrappers_of, wsloop_of
from xomp.transforms.gpu import reductions
from xomp.transforms.gpu.hardware import register
from xomp.transforms.gpu.team import Setting, Team, TeamOf
from xomp.transforms.threads.iterations import Iterations, static_schedule
from xomp.transforms.threads.reductions import reductions_of


class _Iterations(Iterations):
    def run_one(self, b: Builder, logical: SSAValue) -> None:
        positions = zip(self.loops, self.positions(b, logical), strict=True)
        self._place_body(b, [loop.index(b, position) for loop, position in positions])


def _is_static(wsloop: omp.WsloopOp) -> bool:
    kind = wsloop.schedule_kind
    return kind is not None and kind.data is omp.ClauseScheduleKind.STATIC


@contextmanager
def _reducing(b: Builder, team: Team, op: omp.LoopWrapper) -> Generator[None]:
    outer = {item.argument for each in wrappers_of(op) for item in reductions_of(each, b.symbols)}
    items = reductions_of(op, b.symbols)
    # The `simd` of `do simd` runs on one thread, and so works on that thread's copy.
    copies = {item: item.create(b) for item in items if item.original not in outer}
    yield
    takers = team if wsloop_of(op.loop_nest) else Team(team.kernel, 0)
    reductions.finish(b, takers, list(copies), list(copies.values()))
    for item in items:
        item.argument.replace_all_uses_with(copies.get(item, item.original))


def _run(b: Builder, team: Team, iterations: _Iterations, scopes: ExitStack) -> None:
    """Each wrapper narrows the range by its schedule, or else widens the stride."""
    wrappers = wrappers_of(iterations.nest)
    distribute = next((op for op in wrappers if isinstance(op, omp.DistributeOp)), None)
    wsloop = wsloop_of(iterations.nest) if team.is_shared else None
    has_ranges = wsloop is not None and (_is_static(wsloop) or wsloop.schedule_chunk is not None)
    part, taker, takers = iterations.whole, b.const(0), b.const(1)
    if distribute:
        league = register(b, gpu.BLOCK_INDEX), team.kernel.get(b, Setting.NUM_TEAMS)
        if distribute.dist_schedule_static or has_ranges:
            chunk = distribute.dist_schedule_chunk_size
            part = scopes.enter_context(static_schedule(b, part, chunk, *league))
        else:
            taker, takers = (b.resize(number, i64, signed=False) for number in league)
    if wsloop and wsloop.ordered is not None:
        if _is_static(wsloop):
            raise unsupported("an ordered loop with a static schedule on a GPU", wsloop)
        # One thread takes every chunk, so they are in order.
        scopes.enter_context(b.if_(b.icmp("eq", team.thread_num(b), 0)))
        has_ranges = False
    elif wsloop and has_ranges:
        threads = team.thread_num(b), team.size(b)
        part = scopes.enter_context(static_schedule(b, part, wsloop.schedule_chunk, *threads))
    elif wsloop:
        thread, size = (b.resize(n, i64, signed=False) for n in (team.thread_num(b), team.size(b)))
        taker, takers = b.add(b.mul(taker, size), thread), b.mul(takers, size)
    if has_ranges or not (distribute or wsloop):
        iterations.run(b, part)
    elif _has_thread_each(team, part is iterations.whole, distribute, wsloop):
        with b.if_(b.icmp("slt", taker, iterations.count)):
            iterations.run_one(b, taker)
    else:
        with b.loop(b.add(part.begin, taker), part.end, takers) as logical:
            iterations.run_one(b, logical)


def _has_thread_each(
    team: Team, is_whole: bool, distribute: omp.DistributeOp | None, wsloop: omp.WsloopOp | None
) -> bool:
    """Whether this is the loop that the host sized a no-loop kernel's grid for."""
    is_composite = distribute is not None and wsloop is not None and wsloop.ordered is None
    return is_composite and is_whole and team.kernel.type is omp.KernelType.SPMD_NO_LOOP


@pattern
def lower_loop(nest: omp.LoopNestOp, b: Builder, team_of: TeamOf) -> None:
    """Replaces a loop nest and all its wrappers."""
    team = team_of(nest)
    wrappers, wsloop = wrappers_of(nest), wsloop_of(nest)
    loop = wrappers[0]
    ends_region = isinstance(loop.parent_op(), omp.ParallelOp) and is_exit(loop.next_op or loop)
    b = b.at_op(loop)
    iterations = _Iterations(b, nest)
    with ExitStack() as scopes:
        for wrapper in wrappers:
            scopes.enter_context(_reducing(b, team, wrapper))
        _run(b, team, iterations, scopes)
    if wsloop and not wsloop.nowait and not ends_region:
        team.barrier(b)
    b.erase(loop)
