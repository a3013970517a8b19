"""Where stack memory belongs: on entry to the function, or to a region that will become one."""

from xdsl.ir import Block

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
        "tgt.mapper",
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
