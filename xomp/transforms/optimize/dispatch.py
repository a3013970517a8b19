"""`omp-inline-dispatch`: choose the loops that take their dynamic chunks without libomp.

A request to libomp costs about a microsecond, and a compare-and-swap a twentieth of that. This pass
only marks the loops; `omp-to-libomp` then gives each a counter (see `threads.counters`).
"""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, UnitAttr
from xdsl.passes import ModulePass

from xomp.dialects import omp
from xomp.transforms.threads.constructs import each_module
from xomp.transforms.threads.counters import COUNTED, team_to_count_for


@dataclass(frozen=True)
class InlineDispatchPass(ModulePass):
    """Marks the dynamic and guided loops that can share a counter."""

    name = "omp-inline-dispatch"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for _, constructs in each_module(op):
            for loop in constructs:
                if isinstance(loop, omp.WsloopOp) and team_to_count_for(loop):
                    loop.attributes[COUNTED] = UnitAttr()
