"""The table of kernel patterns. The first row that fits a target region decides its type.

A plugin adds a pattern with `PATTERNS.insert(0, KernelPattern(...))`. The walker takes its
allowed successors from the same table, so nothing else has to change.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from xdsl.ir import Operation

from xomp.analysis.bookkeeping import ALLOCAS, possible_writers
from xomp.analysis.kernel_nest import Nest, Obstacle, Shape
from xomp.dialects import omp
from xomp.dialects.diagnostics import CompileError
from xomp.dialects.omp import KernelType
from xomp.transforms.kernels.host_eval import HostValues, launch_operands


def _always(nest: Nest) -> bool:
    return True


def _no_obstacle(nest: Nest) -> Obstacle | None:
    return None


@dataclass(frozen=True)
class KernelPattern:
    shape: Shape
    """The constructs inside `omp.target`, outermost first. The host evaluates their operands."""
    kernel_type: KernelType
    reason: str
    applies: Callable[[Nest], bool] = _always
    """Whether to consider the row at all."""
    obstacle: Callable[[Nest], Obstacle | None] = _no_obstacle
    """What rules it out, for `xomp explain` to show."""

    def __post_init__(self) -> None:
        for outer, inner in pairwise((omp.TargetOp, *self.shape)):
            if reason := _never_follows(outer, inner):
                raise ValueError(f"this kernel pattern can never match: {reason}")

    def hides(self, later: "KernelPattern") -> bool:
        is_unconditional = self.applies is _always and self.obstacle is _no_obstacle
        return is_unconditional and later.shape[: len(self.shape)] == self.shape


def _never_follows(outer: type[Operation], inner: type[Operation]) -> str | None:
    """Why the walker finds no such step in any kernel."""
    in_loop, of_loop = issubclass(outer, omp.LoopWrapper), (omp.LoopWrapper, omp.LoopNestOp)
    reasons = {
        f"'{inner.name}' is no construct with a region": not issubclass(inner, omp.RegionOp),
        "a shape ends at its first 'omp.loop_nest'": outer is omp.LoopNestOp,
        "the 'omp.simd' of a composite construct is left out": in_loop and inner is omp.SimdOp,
        f"'{outer.name}' holds only a loop": in_loop and not issubclass(inner, of_loop),
        "an 'omp.loop_nest' needs a wrapper": inner is omp.LoopNestOp and not in_loop,
    }
    return next((reason for reason, holds in reasons.items() if holds), None)


def shared_local(nest: Nest) -> Obstacle | None:
    """A write to a local that the threads share, of which SPMD would give each its own."""
    outside: list[omp.RegionOp] = [nest.target]
    for construct in nest.constructs:
        if isinstance(construct, omp.ParallelOp | omp.LoopWrapper):
            writers = (
                writer
                for level in outside
                for op in level.entry_block.ops
                if op.name in ALLOCAS
                for writer in possible_writers(op.results[0])
                if construct.is_ancestor(writer)
            )
            writer = next(writers, None)
            return writer and Obstacle(writer, "may write a variable that a team's threads share")
        outside.append(construct)
    return None


def needs_loop(nest: Nest) -> Obstacle | None:
    """What may leave a thread with several iterations, or with more to do after its own."""
    for op in nest.constructs:
        if isinstance(op, omp.TeamsOp) and op.num_teams_upper:
            return Obstacle(op, "fixes the number of teams")
        if isinstance(op, omp.ReductionClause) and op.reduction_vars:
            return Obstacle(op, "has a reduction")
        if isinstance(op, omp.TeamsOp | omp.ParallelOp) and op.if_expr:
            return Obstacle(op, "has an 'if' clause")
        if isinstance(op, omp.LoopOp) and op.bind_kind and op.bind_kind.data != "teams":
            return Obstacle(op, "is not bound to the teams")
    host = HostValues(nest)
    for op, names in launch_operands(nest.constructs):
        if not host.knows(op, names):
            return Obstacle(op, "has operands that only the device can compute")
    return shared_local(nest)


def _is_bare(nest: Nest) -> bool:
    return nest.target.bare is not None


def _is_oversubscribed(nest: Nest) -> bool:
    return nest.oversubscribed


_TEAMS_PARALLEL_DO = (omp.TeamsOp, omp.ParallelOp, omp.DistributeOp, omp.WsloopOp, omp.LoopNestOp)
_TEAMS_LOOP = (omp.TeamsOp, omp.LoopOp, omp.LoopNestOp)
_TEAMS_DISTRIBUTE = (omp.TeamsOp, omp.DistributeOp, omp.LoopNestOp)
_PARALLEL_DO = (omp.ParallelOp, omp.WsloopOp, omp.LoopNestOp)
_PARALLEL_LOOP = (omp.ParallelOp, omp.LoopOp, omp.LoopNestOp)

_BARE = "it has the 'ompx_bare' clause"
_NO_LOOP = "its only work is a loop, and each iteration has a thread of its own"
_ALL_TEAMS = "its only work is a loop that the threads of all teams share"
_ONE_TEAM = "its only work is a loop that the threads of one team share"
_TEAM_LEADERS = "the first thread of each team runs it"

PATTERNS: list[KernelPattern] = [
    KernelPattern((omp.TeamsOp,), KernelType.BARE, _BARE, _is_bare),
    KernelPattern((), KernelType.BARE, _BARE, _is_bare),
    KernelPattern(
        _TEAMS_PARALLEL_DO, KernelType.SPMD_NO_LOOP, _NO_LOOP, _is_oversubscribed, needs_loop
    ),
    KernelPattern(_TEAMS_LOOP, KernelType.SPMD_NO_LOOP, _NO_LOOP, _is_oversubscribed, needs_loop),
    KernelPattern(_TEAMS_PARALLEL_DO, KernelType.SPMD, _ALL_TEAMS, obstacle=shared_local),
    KernelPattern(_TEAMS_LOOP, KernelType.SPMD, _ALL_TEAMS, obstacle=shared_local),
    KernelPattern(_PARALLEL_DO, KernelType.SPMD, _ONE_TEAM, obstacle=shared_local),
    KernelPattern(_PARALLEL_LOOP, KernelType.SPMD, _ONE_TEAM, obstacle=shared_local),
    KernelPattern(_TEAMS_DISTRIBUTE, KernelType.GENERIC, _TEAM_LEADERS),
    KernelPattern((omp.TeamsOp,), KernelType.GENERIC, _TEAM_LEADERS),
    KernelPattern((omp.ParallelOp,), KernelType.GENERIC, "one thread starts a team for it"),
    KernelPattern((), KernelType.GENERIC, "one thread runs it"),
]
_BUILT_IN = tuple(PATTERNS)


def refuse_hidden_patterns() -> None:
    """A plugin may hide xomp's rows. To hide one of its own is a mistake."""
    for position, pattern in enumerate(PATTERNS):
        for earlier in () if pattern in _BUILT_IN else PATTERNS[:position]:
            if earlier.hides(pattern):
                raise CompileError(
                    f"the kernel pattern '{pattern.reason}' can never match: "
                    f"the earlier row '{earlier.reason}' takes all its kernels"
                )
