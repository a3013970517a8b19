"""`omp-classify-kernels`: gives each `omp.target` its `kernel_type` and its `host_eval` values.

| Type | On a GPU |
| --- | --- |
| `generic` | One thread of each team runs the region; the others wait for a `parallel`. |
| `spmd` | Every thread runs the region, and takes its share of the one loop. |
| `spmd_no_loop` | As `spmd`, with a thread for every iteration. |
| `bare` | Every thread runs the region, with no OpenMP runtime. |
"""

from dataclasses import dataclass
from typing import NamedTuple

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from xomp.analysis.kernel_nest import Nest, Obstacle, walk
from xomp.dialects import omp
from xomp.rewrite import Builder, apply_patterns, pattern
from xomp.transforms.kernels.host_eval import HostValues
from xomp.transforms.kernels.patterns import PATTERNS, KernelPattern, refuse_hidden_patterns


class Classification(NamedTuple):
    kernel_type: omp.KernelType
    reason: str
    """Why, in words that can follow "because". They include the obstacle."""
    obstacle: Obstacle | None
    """What prevents SPMD in a generic kernel, or no-loop in an oversubscribed SPMD kernel."""


def classify(target: omp.TargetOp, oversubscribed: bool = False) -> Classification:
    """The type of a kernel and the reason for it, before or after the pass. Changes nothing."""
    _, row, obstacle = _match(target, oversubscribed)
    if target.kernel_type is not None and target.kernel_type.data is not row.kernel_type:
        return Classification(target.kernel_type.data, "its 'kernel_type' clause says so", None)
    reason = f"{row.reason}; {obstacle}" if obstacle else row.reason
    return Classification(row.kernel_type, reason, obstacle)


def _match(
    target: omp.TargetOp, oversubscribed: bool
) -> tuple[Nest, KernelPattern, Obstacle | None]:
    """The nest, the first row that fits it, and what ruled out the rows above."""
    nest = walk(target, {row.shape for row in PATTERNS}, oversubscribed)
    shape = nest.shape
    obstacle: Obstacle | None = None
    for row in PATTERNS:
        if shape[: len(row.shape)] != row.shape or not row.applies(nest):
            continue
        if found := row.obstacle(nest):
            obstacle = found
            continue
        if row.kernel_type is omp.KernelType.GENERIC:
            obstacle = obstacle or nest.obstacle or _unshared_loop(nest)
        return nest, row, obstacle
    raise AssertionError("the last pattern fits every kernel")


def _unshared_loop(nest: Nest) -> Obstacle:
    wrapper = next(op for op in nest.constructs if isinstance(op, omp.LoopWrapper))
    return Obstacle(wrapper, "does not share its iterations among threads")


@pattern
def classify_kernel(target: omp.TargetOp, b: Builder, oversubscribed: bool = False) -> None:
    if target.kernel_type is None:
        nest, row, _ = _match(target, oversubscribed)
        target.kernel_type = omp.KernelTypeAttr(row.kernel_type)
        HostValues(nest).hoist([op for op in nest.constructs if type(op) in row.shape], b)


@dataclass(frozen=True)
class ClassifyKernelsPass(ModulePass):
    """Classifies the target regions that have no `kernel_type` yet."""

    name = "omp-classify-kernels"

    oversubscribed: bool = False
    """Assume a GPU thread for every iteration, which permits `spmd_no_loop`."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        refuse_hidden_patterns()
        apply_patterns(op, [classify_kernel.given(self.oversubscribed)])
