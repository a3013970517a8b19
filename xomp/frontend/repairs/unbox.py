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
from xomp.rewrite import Builder, apply_patterns, pattern
from xomp.rewrite.constructs import replace_inside, whole_loop


def _unbox(b: Builder, op: omp.RegionOp, variable: SSAValue) -> SSAValue:
    box = fir.unwrap_reference(variable.type)
    if not isinstance(box, fir.BoxType):
        return variable
    before = b.at_op(whole_loop(op))
    data = before.box_address(before.load(variable))
    address = before.cast(data, fir.ReferenceType(fir.data_type(box)))

    body = op.loop_nest if isinstance(op, omp.LoopWrapper) else op
    inside = b.at_start(body.entry_block)
    own = inside.alloca(box)
    inside.store(inside.embox(inside.cast(address, box.element_type), box), own)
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


@pattern
def unbox_linear(op: omp.WsloopOp | omp.SimdOp, b: Builder) -> None:
    op.set_clause("linear_vars", [_unbox(b, op, each) for each in op.linear_vars])


@pattern
def unbox_event(op: omp.TaskOp, b: Builder) -> None:
    if op.event_handle:
        op.set_clause("event_handle", [_unbox(b, op, op.event_handle)])


@dataclass(frozen=True)
class UnboxScalarsPass(ModulePass):
    """Gives `linear` and `detach` the address of a scalar, in place of its descriptor."""

    name = "omp-unbox-scalars"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        apply_patterns(op, [unbox_linear, unbox_event])
