"""`omp-unbox-scalars`: make `linear` and `detach` name an allocatable's data.

Flang gives these clauses the descriptor. The region gets a descriptor of its own, which points to
whatever stands for the data there.
"""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ArrayAttr, ModuleOp
from xdsl.ir import SSAValue
from xdsl.passes import ModulePass

from xomp.dialects import fir, omp
from xomp.transforms.optimize.rewriting import Cursor
from xomp.transforms.threads.constructs import constructs_in, replace_inside, whole_loop

_CLAUSES: dict[type, str] = {
    omp.WsloopOp: "linear_vars",
    omp.SimdOp: "linear_vars",
    omp.TaskOp: "event_handle",
}


def _unbox(op: omp.RegionOp, variable: SSAValue) -> SSAValue:
    box = fir.unwrap_reference(variable.type)
    if not isinstance(box, fir.BoxType):
        return variable
    before, heap = Cursor(whole_loop(op)), box.element_type
    descriptor = before.value(fir.LoadOp.build(operands=[variable], result_types=[box]))
    data = before.value(fir.BoxAddrOp.build(operands=[descriptor], result_types=[heap]))
    address = before.convert(data, fir.ReferenceType(fir.data_type(box)))

    body = op.loop_nest if isinstance(op, omp.LoopWrapper) else op
    assert body.entry_block.first_op is not None
    inside = Cursor(body.entry_block.first_op)
    own = inside.value(
        fir.AllocaOp.build(
            operands=[[], []], result_types=[variable.type], properties={"in_type": box}
        )
    )
    operands = [inside.convert(address, heap), None, None, (), None]
    descriptor = inside.value(fir.EmboxOp.build(operands=operands, result_types=[box]))
    inside.add(fir.StoreOp.create(operands=(descriptor, own)))
    replace_inside(body, variable, own)
    if isinstance(op, omp.TaskOp):
        # A private copy of the handle is made before the handle has its value.
        for original, copy in zip(op.private_vars, op.block_args("private_vars"), strict=True):
            if original is variable:
                copy.replace_all_uses_with(own)
    elif isinstance(op, omp.LinearClause) and op.linear_var_types:
        types = (fir.data_type(box) if each == box else each for each in op.linear_var_types)
        op.linear_var_types = ArrayAttr(types)
    return address


@dataclass(frozen=True)
class UnboxScalarsPass(ModulePass):
    """Gives `linear` and `detach` the address of a scalar, in place of its descriptor."""

    name = "omp-unbox-scalars"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for construct in constructs_in(op):
            if isinstance(construct, omp.RegionOp) and (clause := _CLAUSES.get(type(construct))):
                variables = construct.clause(clause)
                construct.set_clause(clause, [_unbox(construct, each) for each in variables])
