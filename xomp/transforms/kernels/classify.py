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

from xomp.dialects import omp
from xomp.transforms.kernels.host_eval import HostValues
from xomp.transforms.kernels.patterns import PATTERNS, KernelPattern, refuse_hidden_patterns
from xomp.transforms.kernels.walk import Nest, Obstacle, walk


class Classification(NamedTuple):
    kernel_type: omp.KernelType
    reason: str
    """Why, in words that can follow "because". They include the obstacle."""
    obstacle: Obstacle | None
    """What prevents SPMD in a generic kernel, or no-loop in an oversubscribed SPMD kernel."""


def classify(target: omp.TargetOp, oversubscribed: bool = False) -> Classification:
    """The type of a kernel and the reason for it, before or after the pass. Changes nothing."""
    _, pattern, obstacle = _match(target, oversubscribed)
    if target.kernel_type is not None and target.kernel_type.data is not pattern.kernel_type:
        return Classification(target.kernel_type.data, "its 'kernel_type' clause says so", None)
    reason = f"{pattern.reason}; {obstacle}" if obstacle else pattern.reason
    return Classification(pattern.kernel_type, reason, obstacle)


def _match(
    target: omp.TargetOp, oversubscribed: bool
) -> tuple[Nest, KernelPattern, Obstacle | None]:
    """The nest, the first row that fits it, and what ruled out the rows above."""
    nest = walk(target, {pattern.shape for pattern in PATTERNS}, oversubscribed)
    shape = nest.shape
    obstacle: Obstacle | None = None
    for pattern in PATTERNS:
        if shape[: len(pattern.shape)] != pattern.shape or not pattern.applies(nest):
            continue
        if found := pattern.obstacle(nest):
            obstacle = found
            continue
        if pattern.kernel_type is omp.KernelType.GENERIC:
            obstacle = obstacle or nest.obstacle or _unshared_loop(nest)
        return nest, pattern, obstacle
    raise AssertionError("the last pattern fits every kernel")


def _unshared_loop(nest: Nest) -> Obstacle:
    wrapper = next(op for op in nest.constructs if isinstance(op, omp.LoopWrapper))
    return Obstacle(wrapper, "does not share its iterations among threads")


@dataclass(frozen=True)
class ClassifyKernelsPass(ModulePass):
    """Classifies the target regions that have no `kernel_type` yet."""

    name = "omp-classify-kernels"

    oversubscribed: bool = False
    """Assume a GPU thread for every iteration, which permits `spmd_no_loop`."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        refuse_hidden_patterns()
        for target in [inner for inner in op.walk() if isinstance(inner, omp.TargetOp)]:
            if target.kernel_type is None:
                nest, pattern, _ = _match(target, self.oversubscribed)
                target.kernel_type = omp.KernelTypeAttr(pattern.kernel_type)
                matched = [inner for inner in nest.constructs if type(inner) in pattern.shape]
                HostValues(nest).hoist(matched)
