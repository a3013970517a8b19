"""`omp-trim-forks`: leave out the forks and barriers that a CPU does not need.

- `teams` around `distribute parallel do` may be a league of one, and that is no league at all:
  the `parallel` is the only fork.
- The barrier of a loop that ends its parallel region repeats the region's own.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, UnitAttr
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from xomp.analysis.reach import Reach, Reaches
from xomp.analysis.structure import constant_of
from xomp.dialects import omp
from xomp.rewrite import Builder, apply_patterns, pattern
from xomp.rewrite.constructs import (
    constructs_in,
    each_module,
    enclosing,
    exits_of,
    remove_clause,
    wsloop_of,
)
from xomp.transforms.threads import league
from xomp.transforms.threads.forks import reduce_in_region


def _is_league_of_one(op: omp.TeamsOp, reach: Reach) -> bool:
    """Whether nothing in the program could tell the region from one without `teams`."""
    # Only the parallel regions directly inside can be held to the thread limit by hand.
    if reach.may_ask_runtime or any(enclosing(region) is not op for region in reach.parallels):
        return False
    loops = [loop for loop in constructs_in(op) if isinstance(loop, omp.DistributeOp)]
    if any(loop.dist_schedule_chunk_size for loop in loops):
        return False
    if op.num_teams_upper:
        return constant_of(op.num_teams_upper) == 1 and bool(loops or op.thread_limit)
    return bool(loops) and all(wsloop_of(loop.loop_nest) for loop in loops)


@pattern
def dissolve_league(op: omp.TeamsOp, b: Builder, reaches: Mapping[Operation, Reach]) -> None:
    if not _is_league_of_one(op, reaches[op]):
        return
    league.cut_down_loops(op, reaches[op], b.symbols)
    cores = b.ask_runtime("omp_get_max_threads")
    limit = league.thread_limit(b, op)
    for inner in constructs_in(op):
        here = b.at_op(inner)
        if isinstance(inner, omp.ParallelOp) and enclosing(inner) is op:
            is_loop = inner.attributes.pop("omp.composite", None) is not None
            if inner.num_threads:
                wanted = league.as_count(here, inner.num_threads)
            else:
                wanted = cores if is_loop else league.if_modest(here, limit, cores, cores)
            inner.set_clause("num_threads", [here.min(wanted, limit)])
        elif isinstance(inner, omp.DistributeOp):
            _drop_distribute(here, inner)
    arguments = op.block_args("reduction_vars")
    users = (use.operation for argument in arguments for use in argument.uses)
    if all(isinstance(user, omp.ReductionClause) for user in users):
        remove_clause(op, "reduction", op.reduction_vars)
    else:
        reduce_in_region(b, op)
    b.inline(op.region)
    b.erase(op)


def _drop_distribute(b: Builder, op: omp.DistributeOp) -> None:
    wrapped = op.wrapped
    if isinstance(wrapped, omp.LoopNestOp):
        # A loop nest needs a wrapper, and this one still deals it all to the only team.
        return
    b.take([wrapped])
    if wrapped.wrapped is wrapped.loop_nest:
        wrapped.attributes.pop("omp.composite", None)
    b.erase(op)


@pattern
def drop_final_barrier(op: omp.ParallelOp, b: Builder, reaches: Mapping[Operation, Reach]) -> None:
    """Only after a lone loop: tasks, or addresses passed on earlier, may need a thread's stack."""
    if reaches[op].may_make_tasks:
        return
    match [child for child in constructs_in(op) if enclosing(child) is op], exits_of(op.region):
        case [omp.LoopWrapper(), omp.BarrierOp() as last], [exit] if last.next_op is exit:
            b.erase(last)
        case [omp.LoopWrapper() as last], [exit] if last.next_op is exit:
            if wsloop := wsloop_of(last.loop_nest):
                wsloop.nowait = UnitAttr()
        case _:
            pass


@dataclass(frozen=True)
class TrimForksPass(ModulePass):
    """Removes leagues of one team, and barriers at the end of a parallel region."""

    name = "omp-trim-forks"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for symbols, constructs in each_module(op):
            analysis = Reaches(symbols)
            forks = (each for each in constructs if isinstance(each, omp.TeamsOp | omp.ParallelOp))
            if reaches := {fork: analysis.of(fork) for fork in forks}:
                patterns = dissolve_league.given(reaches), drop_final_barrier.given(reaches)
                apply_patterns(symbols.module, patterns, backwards=True, nested=False)
