"""Where stack memory belongs: on entry to the function, or to a region that will become one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from xdsl.ir import Block, Operation

if TYPE_CHECKING:
    from xomp.transforms.builder import Builder

_OWN_FRAME = frozenset(
    {
        "func.func",
        "llvm.func",
        "omp.declare_mapper",
        "omp.declare_reduction",
        "omp.parallel",
        "omp.private",
        "omp.target",
        "omp.task",
        "omp.teams",
    }
)


def allocation_block(block: Block) -> Block:
    """The entry block of the innermost frame around `block`."""
    region = block.parent
    assert region is not None
    assert region.first_block is not None
    owner = region.parent
    if owner is None or owner.parent is None or owner.name in _OWN_FRAME:
        return region.first_block
    return allocation_block(owner.parent)


def hoist_allocas(block: Block, builder: Builder) -> None:
    """Moves a block's fixed-size allocas to the builder's frame, so no loop repeats them."""
    frame = builder.at_start(allocation_block(builder.block))
    for op in [op for op in block.ops if op.name == "llvm.alloca"]:
        count = op.operands[0].owner
        if isinstance(count, Operation) and count.name == "llvm.mlir.constant":
            frame.insert(count := count.clone())
            op.operands[0] = count.results[0]
            frame.insert(block.detach_op(op))
