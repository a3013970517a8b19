"""Changes trees of maps, and takes maps out of the IR."""

from collections.abc import Container, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager

from xdsl.dialects.builtin import DenseArrayBase, i64
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import Rewriter

from xomp.analysis.map_tree import MapNode, arguments_of, clauses_of, read_trees
from xomp.dialects import omp
from xomp.rewrite.builder import Builder


def _state(tree: MapNode) -> list[tuple[object, ...]]:
    return [
        (n.op, n.path, len(n.children), {**n.op.properties, **n.op.attributes}, *n.op.operands)
        for n in tree.walk()
    ]


@contextmanager
def watching(tree: MapNode, b: Builder) -> Generator[None]:
    """If the tree is changed meanwhile, writes it back to the IR and tells the driver."""
    before, maps = _state(tree), [node.op.omp_ptr for node in tree.walk()]
    yield
    if tree.op.parent is not None and _state(tree) != before:
        tree.save()
        erase_unused_maps(maps, b)
        b.changed(tree.op)


def editing(construct: omp.OpenMPOp, b: Builder, *clauses: str) -> Iterator[MapNode]:
    """The trees of some clauses or of all, each `watching`. A member that leaves its tree leaves
    the clause too."""
    for clause in clauses or clauses_of(construct):
        for tree in read_trees(construct, clause):
            members = set(tree.op.members)
            with watching(tree, b):
                yield tree
            if dropped := members and members.difference(tree.op.members):
                remove_maps(construct, clause, dropped, b)


def editing_records(construct: omp.OpenMPOp, b: Builder) -> Iterable[MapNode]:
    """The same, but quick to give nothing where no map has components."""
    maps = (value.owner for value in construct.operands)
    members = (m.owner for op in maps if type(op) is omp.MapInfoOp for m in op.members)
    has_components = any(type(op) is omp.MapInfoOp and not op.var_ptr_ptr for op in members)
    return editing(construct, b) if has_components else ()


def remove_maps(
    construct: omp.OpenMPOp, clause: str, unwanted: Container[SSAValue], b: Builder
) -> None:
    """Takes maps out of a clause, except those that the region refers to."""
    values, arguments = list(construct.clause(clause)), arguments_of(construct, clause)
    molds: Sequence[int] = ()
    if isinstance(construct, omp.TargetOp) and clause == "map_vars" and construct.private_maps:
        molds = construct.private_maps.get_values()
    kept = [
        position
        for position in range(len(values))
        if values[position] not in unwanted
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
    erase_unused_maps(values, b)
    b.changed(construct)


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
