"""What the source says of `loop` and `simd` loops."""

from xdsl.dialects.builtin import UnitAttr
from xdsl.pattern_rewriter import PatternRewriter

from xomp.dialects import omp
from xomp.frontend.repairs.marks import take_mark
from xomp.rewrite import pattern


@pattern
def keep_index(op: omp.LoopNestOp, rewriter: PatternRewriter) -> None:
    if take_mark(op, "keeps_index") is not None:
        op.attributes["xomp.keeps_index"] = UnitAttr()


@pattern
def restore_binding(op: omp.LoopOp, rewriter: PatternRewriter) -> None:
    if binding := take_mark(op, "bind"):
        op.bind_kind = omp.ClauseBindKindAttr(omp.ClauseBindKind(binding[0]))


@pattern
def restore_ordered_simd(op: omp.OrderedRegionOp, rewriter: PatternRewriter) -> None:
    if take_mark(op, "simd") is not None:
        op.par_level_simd = UnitAttr()


PATTERNS = (keep_index, restore_binding, restore_ordered_simd)
