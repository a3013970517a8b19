"""`omp-bind-loops`: choose who runs each `omp.loop`, and say so with the other wrappers.

| Binding  | Becomes                                                          |
| -------- | ---------------------------------------------------------------- |
| thread   | `simd`                                                           |
| parallel | `wsloop`                                                         |
| teams    | `distribute parallel do`; `distribute` if the body may fork too  |

Without a `bind` clause, the closest construct around the loop decides.
"""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, UnitAttr
from xdsl.ir import Block, Operation, Region
from xdsl.passes import ModulePass

from xomp.dialects import omp
from xomp.rewrite import Builder, apply_patterns, pattern
from xomp.rewrite.constructs import (
    KEEPS_INDEX,
    building_in,
    clauses_of,
    empty_region,
    enclosing,
    remove_clause,
)

Bind = omp.ClauseBindKind
_IMPLIED_BINDING: dict[type, Bind] = {omp.TeamsOp: Bind.TEAMS, omp.ParallelOp: Bind.PARALLEL}


@pattern
def bind_loop(op: omp.LoopOp, b: Builder) -> None:
    op.loop_nest.attributes[KEEPS_INDEX] = UnitAttr()
    implied = _IMPLIED_BINDING.get(type(enclosing(op)), Bind.THREAD)
    match op.bind_kind.data if op.bind_kind else implied:
        case Bind.THREAD:
            b.insert(_rewrap(omp.SimdOp, op))
        case Bind.PARALLEL:
            b.insert(_rewrap(omp.WsloopOp, op))
        case Bind.TEAMS if _may_fork(op) and _teams_reduce_for(op):
            remove_clause(op, "reduction", op.reduction_vars)
            b.insert(_rewrap(omp.DistributeOp, op))
        case Bind.TEAMS:
            wsloop = _rewrap(omp.WsloopOp, op)
            distribute = omp.DistributeOp.of(location=op.location, region=Region(Block([wsloop])))
            parallel = omp.ParallelOp.of(location=op.location, region=empty_region(op.location))
            for part in (parallel, distribute, wsloop):
                part.attributes["omp.composite"] = UnitAttr()
            with building_in(b, parallel):
                b.insert(distribute)
    b.erase(op)


def _rewrap(wrapper: type[omp.LoopWrapper], op: omp.LoopOp) -> omp.LoopWrapper:
    """Another kind of wrapper, with the region and the clauses of `op`."""
    return wrapper.of(location=op.location, region=op.detach_region(0), **clauses_of(op, "bind"))


def _may_fork(op: omp.LoopOp) -> bool:
    def forks(inner: Operation) -> bool:
        return inner.name in ("fir.call", "func.call", "omp.parallel", "omp.wsloop")

    return any(map(forks, op.walk()))


def _teams_reduce_for(op: omp.LoopOp) -> bool:
    """Whether each reduction variable is a team's own copy already; `distribute` makes none."""
    teams = enclosing(op)
    copies = teams.block_args("reduction_vars") if isinstance(teams, omp.TeamsOp) else ()
    return all(variable in copies for variable in op.reduction_vars)


@dataclass(frozen=True)
class BindLoopsPass(ModulePass):
    """Rewrites `omp.loop` as `simd`, `wsloop` or `distribute`."""

    name = "omp-bind-loops"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        apply_patterns(op, [bind_loop], backwards=True)
