"""Moves what the launch needs (team and thread counts, loop bounds) out of a kernel.

The host may compute a value only if it is sure to get what the device would. That holds for
integer arithmetic on data that this very launch copies from the host. It does not hold for
other mapped data: if that is on the device already, the two copies may differ.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from xdsl.dialects.builtin import IndexType, IntegerType
from xdsl.ir import BlockArgument, Operation, OpResult, SSAValue
from xdsl.traits import is_side_effect_free

from xomp.analysis.addresses import Binding, Link, origin
from xomp.analysis.bookkeeping import LOADS, STORES
from xomp.analysis.kernel_nest import Nest
from xomp.dialects import fir, omp
from xomp.rewrite import Builder

_LAUNCH_OPERANDS: tuple[tuple[type[Operation], tuple[str, ...]], ...] = (
    (omp.LoopNestOp, ("loop_lower_bounds", "loop_upper_bounds", "loop_steps")),
    (omp.TeamsOp, ("num_teams_lower", "num_teams_upper")),
    (omp.ParallelOp, ("num_threads",)),
    (omp.TeamsOp, ("thread_limit",)),
)
"""In Flang's order. The operands of one row are of use only together."""

_ARITHMETIC = ("arith.", "index.", "llvm.", "math.", "fir.convert")
_DESCRIPTOR_QUERIES = frozenset({"fir.box_dims", "fir.rebox", "fir.shift"})
"""A descriptor's bounds are the same on both sides, although its address field is not."""


def launch_operands(
    constructs: Sequence[omp.RegionOp],
) -> Iterator[tuple[omp.RegionOp, tuple[str, ...]]]:
    """The constructs that have operands which shape the launch, with those operands' names."""
    for kind, names in _LAUNCH_OPERANDS:
        yield from ((op, names) for op in constructs if isinstance(op, kind))


class HostValues:
    """Finds out which values of a nest the host can compute, and computes them there."""

    def __init__(self, nest: Nest) -> None:
        self.target = target = nest.target
        self.on_host: dict[SSAValue, SSAValue] = dict(
            zip(target.block_args("host_eval_vars"), target.host_eval_vars, strict=True)
        )
        self.sources: dict[SSAValue, SSAValue | omp.MapInfoOp | Operation] = {}
        """Each known value's origin: an equal value, a map to load from, or an op to repeat."""
        self.contents: dict[SSAValue, SSAValue | omp.MapInfoOp] = {}
        """What each variable is known to hold, at the point that the scan has reached."""
        self._enter_target()
        path = [target, *nest.constructs]
        for parent, child in pairwise(path):
            for op in parent.entry_block.ops:
                if op is child:
                    break
                self._scan(op)
            self._enter(child)

    def knows(self, op: omp.OpenMPOp, names: Sequence[str]) -> bool:
        return all(self._is_known(value) for name in names for value in op.clause(name))

    def hoist(self, constructs: Sequence[omp.RegionOp], b: Builder) -> None:
        """Passes in the launch operands that the host can compute. `b` is before the target."""
        given = self.target.block_args("host_eval_vars")
        replaced: list[SSAValue] = []
        for op, names in launch_operands(constructs):
            for name in names if self.knows(op, names) else ():
                values = op.clause(name)
                op.set_clause(name, [v if v in given else self._pass_in(v, b) for v in values])
                replaced += values
        for value in replaced:
            self._erase_if_unused(value, b)

    def _is_known(self, value: SSAValue) -> bool:
        return value in self.on_host or value in self.sources

    def _enter_target(self) -> None:
        target = self.target
        for entry, argument in zip(target.map_vars, target.block_args("map_vars"), strict=True):
            if isinstance(info := entry.owner, omp.MapInfoOp) and _copies_now(info, target):
                # An assumed-shape dummy arrives as its descriptor, not as a reference to it.
                is_descriptor = isinstance(argument.type, fir.BaseBoxType)
                (self.sources if is_descriptor else self.contents)[argument] = info
        carriers = target.private_maps.get_values() if target.private_maps else ()
        for index, (_, copy) in _firstprivates(target):
            if carriers and carriers[index] >= 0:
                self._copy(target.block_args("map_vars")[carriers[index]], copy)

    def _enter(self, construct: omp.RegionOp) -> None:
        if isinstance(construct, omp.PrivateClause):
            for _, (original, copy) in _firstprivates(construct):
                self._copy(origin(original, Link.NAME), copy)

    def _copy(self, original: SSAValue, copy: SSAValue) -> None:
        if original in self.contents:
            self.contents[copy] = self.contents[original]

    def _scan(self, op: Operation) -> None:
        """Follow one op of bookkeeping, in the order in which it runs."""
        for store in (inner for inner in op.walk() if inner.name in STORES):
            value, address, *indices = store.operands
            storage = origin(address)
            self.contents.pop(storage, None)
            whole = origin(address, Link.NAME) is storage and not indices
            if store is op and whole and self._is_known(value):
                self.contents[storage] = value
        if op.name in LOADS and len(op.operands) == 1:
            held = self.contents.get(origin(op.operands[0], Link.NAME))
            type = held.var_type if isinstance(held, omp.MapInfoOp) else held and held.type
            if held is not None and type == op.results[0].type:
                self.sources[op.results[0]] = held
        elif op.name == "fir.declare":
            if self._is_known(op.operands[0]) and isinstance(op.results[0].type, fir.BaseBoxType):
                self.sources[op.results[0]] = op.operands[0]
        elif _is_portable(op) and all(map(self._is_known, op.operands)):
            self.sources.update(dict.fromkeys(op.results, op))

    def _pass_in(self, value: SSAValue, b: Builder) -> BlockArgument:
        return self.target.bind("host_eval_vars", self._compute(value, b))

    def _compute(self, value: SSAValue, b: Builder) -> SSAValue:
        """The host's version of a known value, built just before the target."""
        if value in self.on_host:
            return self.on_host[value]
        source = self.sources[value]
        if isinstance(source, SSAValue):
            return self._compute(source, b)
        if isinstance(source, omp.MapInfoOp):
            new = _load(value, source)
            self.on_host[value] = new.results[0]
        else:
            new = source.clone({operand: self._compute(operand, b) for operand in source.operands})
            self.on_host.update(zip(source.results, new.results, strict=True))
        b.insert(new)
        return self.on_host[value]

    def _erase_if_unused(self, value: SSAValue, b: Builder) -> None:
        """Erase the device's computation of a value that the host now computes."""
        if not isinstance(value, OpResult) or value not in self.sources:
            return
        op = value.op
        if op.parent is not None and not any(result.first_use for result in op.results):
            operands = tuple(op.operands)
            b.erase(op)
            for operand in operands:
                self._erase_if_unused(operand, b)


def _copies_now(info: omp.MapInfoOp, target: omp.TargetOp) -> bool:
    """Whether a map gives the kernel the value that the host has when it reaches the construct."""
    if info.var_ptr_ptr or info.bounds or info.mapper_id or info.partial_map.value.data:
        return False
    if info.map_capture_type.data is omp.VariableCaptureKind.BY_COPY:
        return True
    refreshed = omp.ClauseMapFlags.ALWAYS | omp.ClauseMapFlags.TO in info.map_type.data
    return refreshed and not target.nowait and not target.depend_vars


def _firstprivates(op: omp.PrivateClause) -> Iterator[tuple[int, tuple[SSAValue, SSAValue]]]:
    """The position, original and copy of each `firstprivate` variable."""
    for index, pair in enumerate(zip(op.private_vars, op.block_args("private_vars"), strict=True)):
        if Binding(op, "private_vars", index).is_firstprivate:
            yield index, pair


def _is_portable(op: Operation) -> bool:
    """Whether an op gives equal results on any machine. Floating point need not."""
    if op.name in _DESCRIPTOR_QUERIES:
        return True
    types = (*op.operand_types, *op.result_types)
    return (
        op.name.startswith(_ARITHMETIC)
        and all(isinstance(type, IntegerType | IndexType) for type in types)
        and is_side_effect_free(op)
    )


def _load(value: SSAValue, info: omp.MapInfoOp) -> Operation:
    """A load of a map's variable on the host, like the one that gave `value` on the device."""
    if isinstance(value, OpResult):
        return value.op.clone({value.op.operands[0]: info.var_ptr})
    return fir.LoadOp.create(
        operands=[info.var_ptr], result_types=[value.type], location=info.location
    )
