"""`omp-skip-nans`: make `max` and `min` pass over a NaN where threads accumulate with them.

Flang writes `max(a, b)` as `a > b ? a : b`, so a NaN wipes out the maximum so far, and the result
depends on how the values are shared among threads and lanes. The combiner of a reduction skips
NaNs already. This makes the updates of its variable, and atomic updates, agree at every `-O`.
"""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects import arith
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import (
    PatternRewriter,
)

from xomp.analysis.places import Places
from xomp.dialects import fir, omp
from xomp.rewrite import apply_patterns, pattern
from xomp.transforms.optimize.reassociate import EXTREMES, operation_of, operator_of


def _accumulates(value: SSAValue, operator: str, places: Places) -> bool:
    """Whether this is a reduction variable, or its maximum with other values."""
    op = value.owner
    if isinstance(op, fir.LoadOp):
        recipe = places.of(op.memref).reduction
        return recipe is not None and operator_of(places.symbols[recipe]) == operator
    if isinstance(op, EXTREMES[operator].kind):
        return any(_accumulates(operand, operator, places) for operand in op.operands)
    return False


@pattern
def skip_nan(op: arith.SelectOp, rewriter: PatternRewriter, places: Places) -> None:
    operator, operands = operation_of(op)
    if operator is None:
        return
    if _is_atomic(operands[0]) or any(_accumulates(v, operator, places) for v in operands):
        rewriter.replace(op, EXTREMES[operator].kind(operands[0], operands[1]))


def _is_atomic(value: SSAValue) -> bool:
    """Whether this is the old value of an atomic update."""
    block = value.owner
    return not isinstance(block, Operation) and isinstance(block.parent_op(), omp.AtomicUpdateOp)


@dataclass(frozen=True)
class SkipNaNsPass(ModulePass):
    """Makes the `max` and `min` of reduction variables and atomic updates ignore NaN."""

    name = "omp-skip-nans"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        apply_patterns(op, [skip_nan.given(Places(op))])
