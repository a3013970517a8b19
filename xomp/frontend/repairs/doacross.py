"""The marker calls of `respell.doacross`, as `omp.ordered`."""

from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Operation
from xdsl.pattern_rewriter import PatternRewriter

from xomp.dialects import fir, omp
from xomp.dialects.diagnostics import CompileError
from xomp.frontend.repairs.marks import is_marker
from xomp.rewrite import pattern


def _ordered_depth(op: Operation) -> int:
    parent = op.parent_op()
    if isinstance(parent, omp.WsloopOp) and parent.ordered is not None:
        return parent.ordered.value.data
    return _ordered_depth(parent) if parent else 0


@pattern
def restore_doacross(op: fir.CallOp, rewriter: PatternRewriter) -> None:
    given = len(op.arguments)
    sides = (side for side in ("source", "sink", "previous") if is_marker(op, f"{side}_of{given}"))
    if not (side := next(sides, None)):
        return
    # The current iteration comes with the indices of any inner loops too.
    depth = _ordered_depth(op)
    if given < depth or (side == "sink" and given > depth):
        message = f"the loop is ordered({depth}), but this dependence is on {given} of its loops"
        raise CompileError(message, op)
    ordered = omp.OrderedOp.of(
        doacross_depend_type=omp.ClauseDepend.SOURCE if side == "source" else omp.ClauseDepend.SINK,
        doacross_num_loops=depth,
        doacross_depend_vars=op.arguments[:depth],
        attributes={"xomp.previous": UnitAttr()} if side == "previous" else {},
    )
    rewriter.replace(op, ordered)


PATTERNS = (restore_doacross,)
