"""`omp-read-resident-bounds`: a loop bound that may live on the device is read there.

Flang computes the bounds of `teams distribute` on the host, even from a mapped variable. If that
is on the device already, an earlier kernel may have changed it, and the host's copy is stale.
"""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import IntegerType, ModuleOp
from xdsl.ir import BlockArgument, Operation, OpResult, SSAValue
from xdsl.passes import ModulePass
from xdsl.traits import is_side_effect_free

from xomp.dialects import fir, omp


def _scalar_maps(construct: omp.MapClause) -> dict[int, omp.MapInfoOp]:
    """The integers that a construct maps as storage, by position."""
    return {
        position: info
        for position, value in enumerate(construct.map_vars)
        if isinstance(info := value.owner, omp.MapInfoOp)
        and isinstance(info.var_type, IntegerType)
        and not (info.bounds or info.var_ptr_ptr)
        and info.map_capture_type.data is omp.VariableCaptureKind.BY_REF
    }


def _keeps_an_integer(op: Operation) -> bool:
    if isinstance(op, fir.GlobalOp):
        return "omp.declare_target" in op.attributes
    return isinstance(op, omp.TargetDataOp | omp.TargetEnterDataOp) and bool(_scalar_maps(op))


class _Mover:
    """Repeats, at the start of a region, the host's computation of one of its `host_eval`s."""

    def __init__(self, target: omp.TargetOp) -> None:
        self.target = target
        self.start = target.entry_block.first_op
        arguments = target.block_args("map_vars")
        self.mapped = {info.var_ptr: arguments[at] for at, info in _scalar_maps(target).items()}

    def reads_mapped(self, value: SSAValue) -> bool:
        op = value.owner
        if isinstance(op, fir.LoadOp):
            return op.operands[0] in self.mapped
        if not isinstance(op, Operation) or op.regions or not is_side_effect_free(op):
            return False
        return any(map(self.reads_mapped, op.operands))

    def inside(self, value: SSAValue) -> SSAValue:
        if value in self.mapped:
            return self.mapped[value]
        if not (isinstance(value, OpResult) and self.reads_mapped(value)):
            return self.target.bind("host_eval_vars", value)
        op = value.op
        copy = op.clone({operand: self.inside(operand) for operand in op.operands})
        assert self.start is not None
        self.target.entry_block.insert_op_before(copy, self.start)
        return copy.results[value.index]

    def move_bounds(self) -> None:
        target = self.target
        pairs = zip(target.host_eval_vars, target.block_args("host_eval_vars"), strict=True)
        for value, argument in list(pairs):
            bounds = [use for use in argument.uses if isinstance(use.operation, omp.LoopNestOp)]
            if bounds and self.reads_mapped(value):
                moved = self.inside(value)
                for use in bounds:
                    use.operation.operands[use.index] = moved
                if argument.first_use is None:
                    self.forget(argument)

    def forget(self, argument: BlockArgument) -> None:
        """Drops a `host_eval`, so that the host no longer reads its stale copy."""
        values = list(self.target.host_eval_vars)
        unused = [values.pop(self.target.block_args("host_eval_vars").index(argument))]
        self.target.set_clause("host_eval_vars", values)
        self.target.entry_block.erase_arg(argument)
        while unused:
            value = unused.pop()
            op = value.owner
            if not (isinstance(op, Operation) and self.reads_mapped(value)):
                continue
            if op.parent is not None and not any(result.first_use for result in op.results):
                unused += op.operands
                op.parent.erase_op(op)


@dataclass(frozen=True)
class ReadResidentBoundsPass(ModulePass):
    name = "omp-read-resident-bounds"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        everything = list(op.walk())
        # Where no integer outlives a kernel, each is copied in by the launch that uses it.
        if any(map(_keeps_an_integer, everything)):
            for target in everything:
                if isinstance(target, omp.TargetOp) and target.kernel_type is None:
                    _Mover(target).move_bounds()
