"""`omp-trim-forks`: leave out the forks and barriers that a CPU does not need.

- `teams` around `distribute parallel do` may be a league of one, and that is no league at all:
  the `parallel` is the only fork.
- The barrier of a loop that ends its parallel region repeats the region's own.
"""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, UnitAttr
from xdsl.passes import ModulePass

from xomp.dialects import omp
from xomp.transforms.builder import Builder, constant_of
from xomp.transforms.threads import league
from xomp.transforms.threads.constructs import (
    Handlers,
    apply_handlers,
    constructs_in,
    each_module,
    enclosing,
    erase,
    exits_of,
    remove_clause,
    wsloop_of,
)
from xomp.transforms.threads.forks import reduce_in_region
from xomp.transforms.threads.observers import may_ask_runtime


def _is_league_of_one(b: Builder, op: omp.TeamsOp) -> bool:
    """Whether nothing in the program could tell the region from one without `teams`."""
    inner = constructs_in(op)
    loops = [loop for loop in inner if isinstance(loop, omp.DistributeOp)]
    if any(loop.dist_schedule_chunk_size for loop in loops):
        return False
    if op.thread_limit:
        # Only the parallel regions directly inside can be held to the limit by hand.
        nested = (p for p in inner if isinstance(p, omp.ParallelOp) and enclosing(p) is not op)
        if any(nested) or may_ask_runtime(op, b.symbols):
            return False
    if op.num_teams_upper:
        return constant_of(op.num_teams_upper) == 1 and bool(loops or op.thread_limit)
    return bool(loops) and all(wsloop_of(loop.loop_nest) for loop in loops)


def _dissolve_league(b: Builder, op: omp.TeamsOp) -> None:
    if not _is_league_of_one(b, op):
        return
    cores = b.ask_runtime("omp_get_max_threads")
    limit = league.thread_limit(b, op, league.LEAGUE_LIMIT)
    for inner in constructs_in(op):
        here = Builder.before(inner, b.symbols)
        if isinstance(inner, omp.ParallelOp) and enclosing(inner) is op:
            is_loop = inner.attributes.pop("omp.composite", None) is not None
            if inner.num_threads:
                wanted = league.as_count(here, inner.num_threads)
            else:
                wanted = limit if op.thread_limit and not is_loop else cores
            threads = league.team_size(here, here.min(wanted, limit), cores)
            inner.set_clause("num_threads", [threads])
        elif isinstance(inner, omp.DistributeOp):
            _drop_distribute(here, inner)
    arguments = op.block_args("reduction_vars")
    users = (use.operation for argument in arguments for use in argument.uses)
    if all(isinstance(user, omp.ReductionClause) for user in users):
        remove_clause(op, "reduction", op.reduction_vars)
    else:
        reduce_in_region(b, op)
    b.inline(op.region)
    erase(op)


def _drop_distribute(b: Builder, op: omp.DistributeOp) -> None:
    wrapped = op.wrapped
    if isinstance(wrapped, omp.LoopNestOp):
        # A loop nest needs a wrapper, and this one still deals it all to the only team.
        return
    b.insert(op.entry_block.detach_op(wrapped))
    if wrapped.wrapped is wrapped.loop_nest:
        wrapped.attributes.pop("omp.composite", None)
    erase(op)


def _drop_final_barrier(b: Builder, op: omp.ParallelOp) -> None:
    """Only after a lone loop: tasks, or addresses passed on earlier, may need a thread's stack."""
    inner = constructs_in(op)
    if any(isinstance(task, omp.TaskOp) for task in inner):
        return
    match [child for child in inner if enclosing(child) is op], exits_of(op.region):
        case [omp.LoopWrapper(), omp.BarrierOp() as last], [exit] if last.next_op is exit:
            erase(last)
        case [omp.LoopWrapper() as last], [exit] if last.next_op is exit:
            if wsloop := wsloop_of(last.loop_nest):
                wsloop.nowait = UnitAttr()
        case _:
            pass


_TRIMS: Handlers = {omp.TeamsOp: _dissolve_league, omp.ParallelOp: _drop_final_barrier}


@dataclass(frozen=True)
class TrimForksPass(ModulePass):
    """Removes leagues of one team, and barriers at the end of a parallel region."""

    name = "omp-trim-forks"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for symbols, constructs in each_module(op):
            apply_handlers(_TRIMS, constructs, symbols)
