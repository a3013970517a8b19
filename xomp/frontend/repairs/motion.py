"""The updates that `respell.motion` wrote as `target enter data` and `target exit data`."""

from xdsl.pattern_rewriter import PatternRewriter

from xomp.dialects import omp
from xomp.frontend.repairs.marks import take_mark
from xomp.rewrite import pattern


@pattern
def restore_update(op: omp.StandaloneDataOp, rewriter: PatternRewriter) -> None:
    if take_mark(op, "update") is not None:
        update = omp.TargetUpdateOp.create(operands=op.operands, properties=op.properties)
        rewriter.replace(op, update)


PATTERNS = (restore_update,)
