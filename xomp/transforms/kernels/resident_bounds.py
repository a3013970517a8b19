"""`omp-read-resident-bounds`: a loop bound that may live on the device is read there.

Flang computes the bounds of `teams distribute` on the host, even from a mapped variable. If that
is on the device already, an earlier kernel may have changed it, and the host's copy is stale.
A component may be left out of a record that is mapped in part, so the launch asks about that.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import IndexType, ModuleOp
from xdsl.ir import BlockArgument, Operation, OpResult, SSAValue
from xdsl.passes import ModulePass
from xdsl.traits import is_side_effect_free

from xomp.analysis.addresses import stored_value
from xomp.analysis.residency import NUMBERS, ResidentData, component_of, path_to
from xomp.dialects import fir, omp
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder, apply_patterns, pattern
from xomp.transforms.maps.presence import ask_presence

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
    # With `defaultmap`, Flang calls an implicit map partial. A later stage makes it whole.
    if not info.partial_map.value.data or omp.ClauseMapFlags.IMPLICIT in info.map_type.data:
        return True
    members = (member.owner for member in info.members)
    listed = {component_of(op.var_ptr) for op in members if isinstance(op, omp.MapInfoOp)}
    return any(component_of(part) in listed for part in path_to(address))


def _is_arithmetic(op: Operation) -> bool:
    if isinstance(op, fir.CallOp):
        return op.callee is not None and op.callee.string_value().startswith("llvm.")
    return is_side_effect_free(op)


class _Mover:
    """Repeats, at the start of a region, the host's computation of one of its `host_eval`s."""

    def __init__(self, target: omp.TargetOp, resident: ResidentData, symbols: Symbols) -> None:
        self.target, self.resident, self.symbols = target, resident, symbols
        self.mapped = {variable: (info, inner) for variable, info, inner in _storage_maps(target)}

    def _map_of(self, address: SSAValue) -> omp.MapInfoOp | None:
        *_, variable = path_to(address)
        return self.mapped[variable][0] if variable in self.mapped else None

    def reads_mapped(self, value: SSAValue) -> bool:
        op = value.owner
        if isinstance(op, fir.LoadOp):
            if not isinstance(value.type, NUMBERS) or not (info := self._map_of(op.memref)):
                return False
            return _covers(info, op.memref) and self.resident.may_differ(op.memref)
        if not isinstance(op, Operation) or op.regions or not _is_arithmetic(op):
            return False
        return any(map(self.reads_mapped, op.operands))

    def inside(self, b: Builder, value: SSAValue) -> SSAValue:
        if value in self.mapped:
            return self.mapped[value][1]
        is_number = isinstance(value.type, NUMBERS | IndexType)
        is_address = not is_number and (self._map_of(value) or isinstance(value.owner, _SHAPES))
        if not (isinstance(value, OpResult) and (is_address or self.reads_mapped(value))):
            return self.target.bind("host_eval_vars", value)
        op = value.op

        def repeat() -> Sequence[SSAValue]:
            return b.insert(op.clone({each: self.inside(b, each) for each in op.operands}))

        address = op.memref if is_number and isinstance(op, fir.LoadOp) else None
        if address is None or not self.resident.may_be_absent(address):
            return repeat()[value.index]
        # The device must also have each descriptor that leads from the variable to the component.
        steps = (each.owner for each in path_to(address))
        loads = (each.memref for each in steps if isinstance(each, fir.LoadOp))
        needed = [address, *filter(component_of, loads)]
        answer = ask_presence(self.target, needed, self.symbols)
        is_present, on_host = (self.target.bind("host_eval_vars", v) for v in (answer, value))
        return b.if_else(is_present, repeat, lambda: [on_host])[0]

    def move_bounds(self, b: Builder) -> None:
        target, b = self.target, b.at_start(self.target.entry_block)
        pairs = zip(target.host_eval_vars, target.block_args("host_eval_vars"), strict=True)
        for value, argument in list(pairs):
            bounds = [use for use in argument.uses if isinstance(use.operation, omp.LoopNestOp)]
            if bounds and self.reads_mapped(value):
                moved = self.inside(b, value)
                for use in bounds:
                    use.operation.operands[use.index] = moved
                if argument.first_use is None:
                    self.forget(b, argument)

    def forget(self, b: Builder, argument: BlockArgument) -> None:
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
                b.erase(op)


@pattern
def read_resident_bounds(target: omp.TargetOp, b: Builder, resident: ResidentData) -> None:
    if resident and target.kernel_type is None:
        _Mover(target, resident, b.symbols).move_bounds(b)


@dataclass(frozen=True)
class ReadResidentBoundsPass(ModulePass):
    name = "omp-read-resident-bounds"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if resident := ResidentData(op):
            resident.tell_other_units()
            apply_patterns(op, [read_resident_bounds.given(resident)])
