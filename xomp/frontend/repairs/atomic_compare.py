"""Makes the write of a marked capture an update, by computing its value from the old one.

The value was written in terms of a variable that is never set. That stands for the old value.
"""

from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.pattern_rewriter import PatternRewriter

from xomp.dialects import fir, omp
from xomp.frontend.repairs.marks import take_mark
from xomp.rewrite import pattern


def _is_load_of(op: object, name: str) -> bool:
    variable = op.memref.owner if isinstance(op, fir.LoadOp) else None
    return isinstance(variable, fir.DeclareOp) and variable.uniq_name.data.endswith(f"E{name}")


@pattern
def update_conditionally(op: omp.AtomicCaptureOp, rewriter: PatternRewriter) -> None:
    if not (mark := take_mark(op, "compare")):
        return
    write = next(step for step in op.entry_block.ops if isinstance(step, omp.AtomicWriteOp))
    block = Block(arg_types=[write.expr.type])
    loaded: dict[SSAValue, SSAValue] = {}
    outdated: list[Operation] = []

    def from_old(value: SSAValue) -> SSAValue:
        owner = value.owner
        if isinstance(owner, fir.LoadOp) and _is_load_of(owner, mark[0]):
            outdated.append(owner)
            return block.args[0]
        if isinstance(owner, fir.LoadOp):
            # With one load of the new value, a maximum can be seen to be one.
            return loaded.setdefault(owner.memref, value)
        if not isinstance(owner, Operation):
            return value
        operands = [from_old(operand) for operand in owner.operands]
        if not any(block.is_ancestor(each.owner) for each in operands):
            return value
        block.add_op(copy := owner.clone(dict(zip(owner.operands, operands, strict=True))))
        outdated.append(owner)
        return copy.results[0]

    block.add_op(omp.YieldOp.create(operands=[from_old(write.expr)], location=op.location))
    rewriter.replace(write, omp.AtomicUpdateOp.of(x=write.x, region=Region(block)))
    for each in dict.fromkeys(reversed(outdated)):
        if not each.results[0].uses:
            rewriter.erase(each)


PATTERNS = (update_conditionally,)
