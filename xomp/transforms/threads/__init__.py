"""Every construct but `target` and its kin: threads, teams, loops, tasks and synchronisation.

There are three steps. `NORMALIZE` puts Flang's FIR into the forms that the rest expects. `EXPAND`
writes constructs in terms of simpler ones, so that a runtime has less to implement. `LOWER` turns
what remains into plain code and calls to libomp.

`iterations`, `reductions`, `atomics` and `outline` know no runtime, and serve any device.
"""

from xomp.transforms.stage import Stage

BEFORE_PRUNING: tuple[Stage, ...] = (
    Stage("omp-finalize-privates", f"{__name__}.finalize:FinalizePrivatesPass"),
)
"""Stages that need type descriptions which the program as Flang wrote it may not use."""
NORMALIZE: tuple[Stage, ...] = (
    Stage("omp-check-clauses", f"{__name__}.clauses:CheckClausesPass"),
    Stage("omp-bind-loops", f"{__name__}.bind_loops:BindLoopsPass"),
    Stage("omp-place-allocators", f"{__name__}.place_allocators:PlaceAllocatorsPass"),
    Stage("omp-unbox-scalars", f"{__name__}.unbox:UnboxScalarsPass"),
    Stage("omp-mark-lastprivate", f"{__name__}.lastprivate:MarkLastprivatePass"),
)
EXPAND: tuple[Stage, ...] = (
    Stage("omp-repair-library", f"{__name__}.omp_lib:RepairLibraryPass"),
    Stage("omp-expand-constructs", f"{__name__}.expand:ExpandConstructsPass"),
    Stage("omp-lower-cancellation", f"{__name__}.cancellation:LowerCancellationPass"),
)
LOWER: tuple[Stage, ...] = (
    Stage("omp-trim-forks", f"{__name__}.trim_forks:TrimForksPass"),
    Stage("omp-to-libomp", f"{__name__}.lower:ToLibompPass"),
)
