"""Takes maps out of the IR."""

from collections.abc import Callable, Iterable, Sequence

from xdsl.dialects.builtin import DenseArrayBase, i64
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import Rewriter

from xomp.analysis.map_tree import arguments_of
from xomp.dialects import omp
from xomp.rewrite.builder import Builder


def remove_maps(construct: omp.OpenMPOp, clause: str, unwanted: Callable[[int], bool]) -> None:
    """Takes maps out of a clause by position, except those that the region refers to."""
    values, arguments = construct.clause(clause), arguments_of(construct, clause)
    molds: Sequence[int] = ()
    if isinstance(construct, omp.TargetOp) and clause == "map_vars" and construct.private_maps:
        molds = construct.private_maps.get_values()
    kept = [
        position
        for position in range(len(values))
        if not unwanted(position)
        or position in molds
        or (arguments and arguments[position].first_use)
    ]
    if len(kept) == len(values):
        return
    construct.set_clause(clause, [values[position] for position in kept])
    for position in sorted(set(range(len(arguments))) - set(kept), reverse=True):
        arguments[position].block.erase_arg(arguments[position])
    if molds:
        moved = [kept.index(mold) if mold >= 0 else mold for mold in molds]
        construct.properties["private_maps"] = DenseArrayBase.from_list(i64, moved)


def erase_unused_maps(values: Iterable[SSAValue], b: Builder | None = None) -> None:
    """Erases the maps and bounds that nothing uses any more, and then theirs.

    A pattern passes its builder, so that the driver hears of it.
    """
    for value in list(values):
        op = value.owner
        is_map = isinstance(op, omp.MapInfoOp | omp.MapBoundsOp)
        if is_map and op.parent is not None and value.first_use is None:
            erase_construct(op, b)


def erase_construct(construct: Operation, b: Builder | None = None) -> None:
    operands = list(construct.operands)
    b.erase(construct) if b else Rewriter.erase_op(construct)
    erase_unused_maps(operands, b)
