"""`tile` and `unroll`, and the `omp.canonical_loop` ops that they transform.

A transformation names its loops by handles. Once all are applied, what remains is a plain
counted loop. How far to unroll is left to LLVM, as `omp.unroll_heuristic` permits.
"""

from xdsl.dialects.builtin import i64
from xdsl.ir import Operation, SSAValue

from xomp.analysis.structure import users
from xomp.dialects import omp
from xomp.dialects.diagnostics import CompileError
from xomp.rewrite import Builder, pattern
from xomp.rewrite.constructs import empty_region, on_entry
from xomp.transforms.threads.iterations import inline_iteration


def _loop_named(handle: SSAValue, user: Operation) -> omp.CanonicalLoopOp:
    for use in handle.uses:
        if isinstance(use.operation, omp.CanonicalLoopOp):
            return use.operation
    raise CompileError(f"{user.name} names no loop", user)


@pattern
def tile(op: omp.TileOp, b: Builder) -> None:
    """Puts new loops, over the tiles, around the nest; the old ones then run within a tile."""
    loops = [_loop_named(handle, op) for handle in op.applyees]
    handles = list(op.generatees) or [None] * 2 * len(loops)
    outside = b.at_op(loops[0])
    grids: list[omp.CanonicalLoopOp] = []
    sizes: list[SSAValue] = []
    for loop, size, handle in zip(loops, op.sizes, handles, strict=False):
        loop.operands[0] = _available_at(outside, loop.tripCount)
        size = outside.resize(_available_at(outside, size), loop.tripCount.type)
        whole, rest = (outside.binary(how, loop.tripCount, size) for how in ("udiv", "urem"))
        count = outside.add(whole, outside.resize(outside.icmp("ne", rest, 0), whole.type))
        region = empty_region(op.location)
        region.block.insert_arg(count.type, 0)
        grids.append(
            omp.CanonicalLoopOp.of(location=op.location, tripCount=count, cli=handle, region=region)
        )
        sizes.append(size)
    b = outside
    for grid in grids:
        b.insert(grid)
        b = b.at_start(grid.entry_block)
    for loop, grid, size, handle in zip(loops, grids, sizes, handles[len(loops) :], strict=True):
        start = b.mul(grid.entry_block.args[0], size)
        count = b.min(size, b.sub(loop.tripCount, start), "ult")
        loop.operands = [count, *filter(None, [handle])]
        index = loop.entry_block.args[0]
        uses = list(index.uses)
        shifted = on_entry(b, loop.region).add(start, index)
        for use in uses:
            use.operation.operands[use.index] = shifted
    b.take(loops[:1])
    b.erase(op)


def _available_at(b: Builder, number: SSAValue) -> SSAValue:
    """A constant may be defined inside or after the loops that it is for."""
    if isinstance(number.owner, Operation) and number.owner.name == "llvm.mlir.constant":
        return b.insert(number.owner.clone())[0]
    return number


@pattern
def leave_unrolling(op: omp.UnrollHeuristicOp, b: Builder) -> None:
    b.erase(op)


TRANSFORMATIONS = (tile, leave_unrolling)
"""They apply from first to last, and before any loop is lowered."""


@pattern
def lower_canonical_loop(loop: omp.CanonicalLoopOp, b: Builder) -> None:
    with b.loop(0, b.resize(loop.tripCount, i64, signed=False)) as number:
        inline_iteration(b, loop, [b.resize(number, loop.tripCount.type)])
    b.erase(loop)


@pattern
def drop_handle(op: omp.NewCliOp, b: Builder) -> None:
    for loop in users(op.results[0]):
        loop.operands = loop.operands[:1]
    b.erase(op)
