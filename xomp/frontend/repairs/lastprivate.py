"""`omp-mark-lastprivate`: find the code that only the last iteration of a loop runs.

Flang spells `lastprivate` out at the end of each iteration:

    %next = arith.addi %index, %step
    fir.if (%next > upper bound) { store %next to the private index; copy the variables out }

That test reads the bound anew, is wrong where `%next` overflows, and keeps the loop from being
vectorised. As an `omp.lastprivate` the same code is exact, and can be moved behind the loop.
"""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects import arith
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.passes import ModulePass

from xomp.analysis.addresses import Link, origin
from xomp.analysis.structure import children
from xomp.dialects import fir, omp
from xomp.rewrite import Builder, apply_patterns, pattern
from xomp.rewrite.constructs import (
    KEEPS_INDEX,
    before_exits,
    building_in,
    empty_region,
    whole_loop,
    wrappers_of,
)

_BY_COPY = omp.VariableCaptureKind.BY_COPY


def _steps_index(guard: fir.IfOp, nest: omp.LoopNestOp) -> bool:
    """The user's code reads the index from its variable, so only Flang's adds to the argument."""
    first = guard.regions[0].blocks[0].first_op
    if first is None or guard.results or not isinstance(first, fir.StoreOp | fir.ConvertOp):
        return False
    stepped = first.operands[0].owner
    return (
        isinstance(stepped, arith.AddiOp)
        and stepped.lhs is nest.entry_block.args[0]
        and any(isinstance(op, omp.PrivateClause) and op.private_vars for op in wrappers_of(nest))
    )


@pattern
def mark_last_iteration(nest: omp.LoopNestOp, b: Builder) -> None:
    for op in children(nest):
        if isinstance(op, fir.IfOp) and _steps_index(op, nest):
            _replace_guard(b.at_op(op), op, nest)


def _replace_guard(b: Builder, guard: fir.IfOp, nest: omp.LoopNestOp) -> None:
    body = guard.regions[0].blocks[0]
    steps = dict[SSAValue, SSAValue](zip(nest.entry_block.args, nest.loop_steps, strict=True))
    moved = list(body.ops)[:-1]
    with building_in(b, omp.LastprivateOp.of(location=b.location, region=empty_region(b.location))):
        for op in moved:
            for position, operand in enumerate(op.operands):
                stepped = operand.owner
                if isinstance(stepped, arith.AddiOp) and stepped.lhs in steps:
                    op.operands[position] = b.add(stepped.lhs, steps[stepped.lhs])
            b.take([op])
    _erase_with_inputs(b, guard, nest.region)


def _erase_with_inputs(b: Builder, op: Operation, region: Region) -> None:
    inputs = [operand.owner for operand in op.operands]
    b.erase(op)
    for source in inputs:
        if (
            isinstance(source, Operation)
            and source.parent_region() is region
            and source.name.startswith(("arith.", "fir.load", "fir.convert"))
            and not source.results[0].uses
        ):
            _erase_with_inputs(b, source, region)


@pattern
def keep_final_index(nest: omp.LoopNestOp, b: Builder) -> None:
    """The index of `simd` and `loop` is lastprivate, which Flang forgets for `loop`."""
    if any(isinstance(op, omp.LastprivateOp) for op in children(nest)):
        return
    owners: list[Operation] = [*wrappers_of(nest)]
    if KEEPS_INDEX not in nest.attributes and [type(op) for op in owners] != [omp.SimdOp]:
        return
    if (team := whole_loop(nest).parent_op()) and "omp.composite" in team.attributes:
        owners.append(team)
    originals: dict[SSAValue, SSAValue] = {
        copy: original
        for op in owners
        if isinstance(op, omp.PrivateClause)
        for copy, original in zip(op.block_args("private_vars"), op.private_vars, strict=True)
    }
    for index, step in zip(nest.entry_block.args, nest.loop_steps, strict=True):
        # A loop counts in at least 32 bits, so a narrower index is converted first.
        narrowed = (use.operation for use in index.uses if isinstance(use.operation, fir.ConvertOp))
        uses = [*index.uses, *(use for op in narrowed for use in op.res.uses)]
        stores = (use.operation for use in uses if isinstance(use.operation, fir.StoreOp))
        variable = next(
            (op.memref for op in stores if origin(op.memref, Link.NAME) in originals), None
        )
        while variable is not None and origin(variable, Link.NAME) in originals:
            variable = originals[origin(variable, Link.NAME)]
        if variable is None or not _may_be_read(variable):
            continue
        for end in before_exits(b, nest.region):
            region = empty_region(b.location)
            with building_in(end, omp.LastprivateOp.of(location=b.location, region=region)):
                final = end.cast(end.add(index, step), fir.unwrap_reference(variable.type))
                end.store(final, variable)


def _may_be_read(variable: SSAValue) -> bool:
    """Other procedures can read a dummy or a global, and the host what is mapped back."""
    storage = origin(variable, Link.NAME)
    owner = storage.owner.parent_op() if isinstance(storage.owner, Block) else storage.owner
    if isinstance(owner, omp.TargetOp) and storage in owner.block_args("map_vars"):
        entry = owner.map_vars[owner.block_args("map_vars").index(storage)].owner
        is_own = isinstance(entry, omp.MapInfoOp) and entry.map_capture_type.data is _BY_COPY
    else:
        is_own = isinstance(owner, fir.AllocaOp | omp.PrivateClause)
    return not is_own or any(not _privatizes(use.operation, variable) for use in variable.uses)


def _privatizes(op: Operation, variable: SSAValue) -> bool:
    return isinstance(op, omp.PrivateClause) and variable in op.private_vars


@dataclass(frozen=True)
class MarkLastprivatePass(ModulePass):
    """Turns Flang's test for the last iteration into `omp.lastprivate`."""

    name = "omp-mark-lastprivate"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        apply_patterns(op, [mark_last_iteration, keep_final_index], backwards=True)
