"""`omp-read-resident-bounds`: a loop bound that may live on the device is read there.

Flang computes the bounds of `teams distribute` on the host, even from a mapped variable. If that
is on the device already, an earlier kernel may have changed it, and the host's copy is stale.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import IndexType, IntegerType, ModuleOp
from xdsl.ir import BlockArgument, Operation, OpResult, SSAValue
from xdsl.passes import ModulePass
from xdsl.traits import is_side_effect_free

from xomp.dialects import fir, omp
from xomp.transforms.kernels.resident_data import ResidentData, component_of, path_to
from xomp.transforms.offload.fir_maps import stored_value

_SHAPES = fir.ShapeOp | fir.ShapeShiftOp | fir.ShiftOp


def _storage_maps(target: omp.TargetOp) -> Iterator[tuple[SSAValue, omp.MapInfoOp, SSAValue]]:
    """Each variable that a target maps as storage, with its map and its argument in the region."""
    for value, argument in zip(target.map_vars, target.block_args("map_vars"), strict=True):
        info = value.owner
        if not isinstance(info, omp.MapInfoOp) or info.var_ptr_ptr:
            continue
        if info.map_capture_type.data is omp.VariableCaptureKind.BY_REF:
            # An assumed-shape dummy is mapped through a temporary that holds its descriptor.
            held = stored_value(info.var_ptr) if argument.type != info.var_ptr.type else None
            yield held or info.var_ptr, info, argument


def _covers(info: omp.MapInfoOp, address: SSAValue) -> bool:
    if not info.partial_map.value.data:
        return True
    members = (member.owner for member in info.members)
    listed = {component_of(op.var_ptr) for op in members if isinstance(op, omp.MapInfoOp)}
    return any(component_of(part) in listed for part in path_to(address))


class _Mover:
    """Repeats, at the start of a region, the host's computation of one of its `host_eval`s."""

    def __init__(self, target: omp.TargetOp, resident: ResidentData) -> None:
        self.target, self.resident = target, resident
        self.start = target.entry_block.first_op
        self.mapped = {variable: (info, inner) for variable, info, inner in _storage_maps(target)}

    def _map_of(self, address: SSAValue) -> omp.MapInfoOp | None:
        *_, variable = path_to(address)
        return self.mapped[variable][0] if variable in self.mapped else None

    def reads_mapped(self, value: SSAValue) -> bool:
        op = value.owner
        if isinstance(op, fir.LoadOp):
            if not isinstance(value.type, IntegerType) or not (info := self._map_of(op.memref)):
                return False
            return _covers(info, op.memref) and self.resident.may_differ(op.memref)
        if not isinstance(op, Operation) or op.regions or not is_side_effect_free(op):
            return False
        return any(map(self.reads_mapped, op.operands))

    def inside(self, value: SSAValue) -> SSAValue:
        if value in self.mapped:
            return self.mapped[value][1]
        is_number = isinstance(value.type, IntegerType | IndexType)
        is_address = not is_number and (self._map_of(value) or isinstance(value.owner, _SHAPES))
        if not (isinstance(value, OpResult) and (is_address or self.reads_mapped(value))):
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
        if resident := ResidentData(op):
            for target in resident.targets:
                if target.kernel_type is None:
                    _Mover(target, resident).move_bounds()
