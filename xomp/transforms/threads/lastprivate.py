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

from xomp.dialects import fir, omp
from xomp.transforms.builder import Builder
from xomp.transforms.threads.constructs import (
    apply_handlers,
    building_in,
    each_module,
    empty_region,
    erase,
    exits_of,
    wrappers_of,
)


def _mark(b: Builder, nest: omp.LoopNestOp) -> None:
    tail = [op for block in nest.region.blocks for op in block.ops]
    guards = [op for op in tail if isinstance(op, fir.IfOp) and _steps_index(op, nest)]
    for guard in guards:
        _replace_guard(Builder.before(guard, b.symbols), guard, nest)
    if not guards and not any(isinstance(op, omp.LastprivateOp) for op in tail):
        _keep_final_index(b, nest)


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


def _replace_guard(b: Builder, guard: fir.IfOp, nest: omp.LoopNestOp) -> None:
    body = guard.regions[0].blocks[0]
    steps = dict[SSAValue, SSAValue](zip(nest.entry_block.args, nest.loop_steps, strict=True))
    moved = list(body.ops)[:-1]
    with building_in(b, omp.LastprivateOp.of(location=b.location, region=empty_region(b.location))):
        for op in moved:
            for position, operand in enumerate(op.operands):
                stepped = operand.owner
                if isinstance(stepped, arith.AddiOp) and stepped.lhs in steps:
                    op.operands[position] = _add(b, arith.AddiOp(stepped.lhs, steps[stepped.lhs]))
            b.insert(body.detach_op(op))
    _erase_with_inputs(guard, nest.region)


def _erase_with_inputs(op: Operation, region: Region) -> None:
    inputs = [operand.owner for operand in op.operands]
    erase(op)
    for source in inputs:
        if (
            isinstance(source, Operation)
            and source.parent_region() is region
            and source.name.startswith(("arith.", "fir.load", "fir.convert"))
            and not source.results[0].uses
        ):
            _erase_with_inputs(source, region)


def _add(b: Builder, op: Operation) -> SSAValue:
    op.location = b.location
    b.insert(op)
    return op.results[0]


def _keep_final_index(b: Builder, nest: omp.LoopNestOp) -> None:
    """The index of `simd` and `loop` is lastprivate, which Flang forgets for `loop`."""
    match wrappers_of(nest), exits_of(nest.region):
        case [omp.SimdOp() as simd], [exit]:
            copies = simd.block_args("private_vars")
            originals = dict[SSAValue, SSAValue](zip(copies, simd.private_vars, strict=True))
        case _:
            return
    b = Builder.before(exit, b.symbols)
    for index, step in zip(nest.entry_block.args, nest.loop_steps, strict=True):
        stores = (use.operation for use in index.uses if isinstance(use.operation, fir.StoreOp))
        original = next((originals.get(_undeclared(op.operands[1])) for op in stores), None)
        if original is not None and _is_read(original):
            region = empty_region(b.location)
            with building_in(b, omp.LastprivateOp.of(location=b.location, region=region)):
                final = _add(b, arith.AddiOp(index, step))
                b.insert(fir.StoreOp.create(operands=(final, original), location=b.location))


def _undeclared(address: SSAValue) -> SSAValue:
    owner = address.owner
    return address if isinstance(owner, Block) or owner.name != "fir.declare" else owner.operands[0]


def _is_read(variable: SSAValue) -> bool:
    return any(not isinstance(use.operation, omp.PrivateClause) for use in variable.uses)


@dataclass(frozen=True)
class MarkLastprivatePass(ModulePass):
    """Turns Flang's test for the last iteration into `omp.lastprivate`."""

    name = "omp-mark-lastprivate"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for symbols, constructs in each_module(op):
            apply_handlers({omp.LoopNestOp: _mark}, constructs, symbols)
