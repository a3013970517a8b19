"""A plugin that changes what mappers do: a component named `scratch` is never copied.

xomp run --plugin examples/mappers/spare_scratch.py examples/mappers/spare_scratch.f90
"""

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import PatternRewriter

import xomp
from xomp import tgt

MOTION = tgt.MapType.TO | tgt.MapType.FROM


@xomp.pattern
def spare_scratch(push: tgt.PushOp, rewriter: PatternRewriter) -> None:
    entry = push.pushed
    is_scratch = entry.var_name and entry.var_name.data.endswith("%scratch")
    # The pushes without `decay` send descriptors, which the device still needs.
    if is_scratch and push.decay and entry.type & MOTION:
        entry.type &= ~MOTION
        rewriter.notify_op_modified(entry)


class SpareScratch(ModulePass):
    name = "spare-scratch"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        xomp.apply_patterns(op, [spare_scratch])


xomp.STAGES.insert_after("omp-emit-mappers", SpareScratch)
