"""Fuses a kernel into the one before it, if each iteration needs only its own results."""

from xdsl.passes import ModulePass

from xomp import Builder, analysis, apply_patterns, merge_kernels, omp, pattern


@pattern
def fuse(second: omp.TargetOp, b: Builder) -> None:
    first = analysis.previous_kernel(second)
    if first is None or analysis.merge_obstacle(first, second):
        return
    loops = analysis.loop_of(first), analysis.loop_of(second)
    # Iteration i of one loop and iteration j of the other will run in any order, unless i == j.
    if not any(each.is_carried for each in analysis.Dependences(first).across(*loops)):
        merge_kernels(first, second, b)


class FuseKernels(ModulePass):
    name = "fuse-kernels"

    def apply(self, ctx, op) -> None:
        apply_patterns(op, [fuse])
