"""Every construct but `target` and its kin: threads, teams, loops, tasks and synchronisation.

There are three steps. `NORMALIZE` checks the clauses and binds each `loop`. `EXPAND`
writes constructs in terms of simpler ones, so that a runtime has less to implement. `LOWER` turns
what remains into plain code and calls to libomp.

`iterations`, `reductions`, `atomics` and `outline` know no runtime, and serve any device.
"""

from xomp.transforms.stage import Stage

NORMALIZE: tuple[Stage, ...] = (
    Stage("omp-check-clauses", f"{__name__}.clauses:CheckClausesPass"),
    Stage("omp-bind-loops", f"{__name__}.bind_loops:BindLoopsPass"),
)
EXPAND: tuple[Stage, ...] = (
    Stage("omp-expand-constructs", f"{__name__}.expand:ExpandConstructsPass"),
    Stage("omp-lower-cancellation", f"{__name__}.cancellation:LowerCancellationPass"),
)
LOWER: tuple[Stage, ...] = (
    Stage("omp-trim-forks", f"{__name__}.trim_forks:TrimForksPass"),
    Stage("omp-to-libomp", f"{__name__}.lower:ToLibompPass"),
)
