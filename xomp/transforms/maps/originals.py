"""How the original of a private variable reaches a kernel.

A `private` copy needs only the original's shape, so no data move. A `firstprivate` copy starts from
the host's value even where the variable is present, so its map must avoid the present table.
"""

from collections.abc import Iterator

from xdsl.dialects.builtin import ArrayAttr, DenseArrayBase, SymbolRefAttr, UnitAttr, i64
from xdsl.ir import Region, SSAValue

from xomp.analysis.addresses import is_declare_target
from xomp.analysis.map_tree import MOTION, MapNode, read_tree
from xomp.dialects import fir, omp
from xomp.dialects.diagnostics import unsupported
from xomp.dialects.omp import ClauseMapFlags, DataSharingClauseType
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder, pattern
from xomp.rewrite.fir_maps import (
    before_map,
    map_of,
    map_pointee,
)
from xomp.rewrite.maps import editing, erase_unused_maps, watching
from xomp.transforms.maps.deepen_maps import has_allocatables

_DESCRIPTORS = fir.BaseBoxType | fir.BoxCharType
_SAME_DATA = (
    *(fir.DeclareOp, fir.ConvertOp, fir.EmboxOp, fir.ReboxOp, fir.BoxAddrOp),
    *(fir.EmboxCharOp, fir.UnboxCharOp),
)
_SHAPE_INQUIRIES = (fir.BoxDimsOp, fir.BoxEleSizeOp, fir.IsPresentOp)
_HOST_COPY = "xomp.host_copy"
"""On the map of a temporary that stands for an original."""


def _recipe(name: SymbolRefAttr, symbols: Symbols) -> omp.PrivateClauseOp:
    recipe = symbols[name.root_reference.data]
    assert isinstance(recipe, omp.PrivateClauseOp)
    return recipe


def _is_copied(recipe: omp.PrivateClauseOp) -> bool:
    return recipe.data_sharing_type.data is DataSharingClauseType.FIRSTPRIVATE


def _is_deep(tree: MapNode) -> bool:
    """Whether a copy of this variable has allocatable components of its own."""
    element = fir.scalar_type(tree.data.op.var_type)
    return has_allocatables(element) and not fir.is_pointer(tree.op.var_type)


def _send_shape(tree: MapNode) -> None:
    data = tree.data
    if _is_deep(tree):
        # The copy's components are allocated like these, whose descriptors every map sends.
        data.flags &= ~MOTION
    elif data is not tree:
        tree.children = []
    elif not tree.by_copy:
        tree.flags, tree.op.mapper_id = ClauseMapFlags.LITERAL, None


def _run(b: Builder, region: Region, *arguments: SSAValue) -> None:
    for block in region.blocks:
        values = dict[SSAValue, SSAValue](zip(block.args, arguments, strict=True))
        b.clone(list(block.ops)[:-1], values)


def _send_host_copy(
    target: omp.TargetOp, tree: MapNode, recipe: omp.PrivateClauseOp, b: Builder
) -> None:
    """libomptarget cannot follow components privately, so this maps a copy that nothing shares."""
    b, original = before_map(target, b), tree.op.var_ptr
    copy = b.alloca(recipe.type)
    _run(b, recipe.init_region, original, copy)
    _run(b, recipe.copy_region, original, copy)
    data = [map_pointee(b, copy, ClauseMapFlags.TO)] if tree.described else []
    sent = map_of(b, copy, ClauseMapFlags.TO, tree.name)
    sent.by_copy, sent.children = bool(data), data
    sent.save()
    sent.op.attributes[_HOST_COPY] = UnitAttr()
    old = tree.op.omp_ptr
    old.replace_uses_with_if(sent.op.omp_ptr, lambda use: use.operation is target)
    erase_unused_maps([old], b)
    _run(b.behind(target), recipe.dealloc_region, copy)
    # The copy must outlive the region, and a task may always run at once.
    target.nowait = None


def capture_original(
    target: omp.TargetOp, tree: MapNode, recipe: omp.PrivateClauseOp, b: Builder
) -> None:
    tree.by_copy |= isinstance(tree.op.var_type, _DESCRIPTORS)
    data = tree.data
    if (data is tree and tree.by_copy) or _HOST_COPY in tree.op.attributes:
        return
    if not _is_copied(recipe):
        _send_shape(tree)
    elif _is_deep(tree):
        if any(len(region.blocks) > 1 for region in recipe.regions):
            raise unsupported("copying allocatable components with a recipe that branches", target)
        _send_host_copy(target, tree, recipe, b)
    elif not fir.is_pointer(tree.op.var_type):
        data.flags = ClauseMapFlags.PRIVATE | ClauseMapFlags.TO
        data.op.mapper_id = None


def _is_plain_copy(tree: MapNode, recipe: omp.PrivateClauseOp) -> bool:
    return (
        tree.by_copy
        and not isinstance(tree.op.var_type, _DESCRIPTORS | fir.RecordType)
        and not (recipe.init_region.blocks or recipe.dealloc_region.blocks)
    )


def _explicit_map(target: omp.TargetOp, variable: SSAValue) -> int | None:
    """The position of the map clause that names a variable.

    Flang can make such a variable firstprivate too, which OpenMP forbids, and so lose its value.
    """
    for position, value in enumerate(target.map_vars):
        tree = read_tree(value, target)
        is_listed = tree.name and not tree.by_copy and ClauseMapFlags.IMPLICIT not in tree.flags
        if is_listed and tree.op.var_ptr is variable:
            return position
    return None


def _stand_in(
    target: omp.TargetOp, position: int, recipe: omp.PrivateClauseOp, b: Builder
) -> int | None:
    """The position of a map that serves in place of a private copy, if there is one."""
    assert target.private_maps is not None
    mold = target.private_maps.get_values()[position]
    if mold < 0:
        return None
    tree = read_tree(target.map_vars[mold], target)
    with watching(tree, b):
        capture_original(target, tree, recipe, b)
    explicit = _explicit_map(target, target.private_vars[position])
    if explicit not in (None, mold) and recipe.copy_region.blocks:
        return explicit
    return mold if _is_plain_copy(tree, recipe) else None


@pattern
def capture_privates(target: omp.TargetOp, b: Builder) -> None:
    """A scalar passed by copy is private already, so it leaves the `private` clause."""
    if not (target.private_maps and target.private_syms):
        return
    molds, recipes = target.private_maps.get_values(), target.private_syms.data
    variables, copies = target.private_vars, target.block_args("private_vars")
    arguments = target.block_args("map_vars")
    kept: list[int] = []
    for position, name in enumerate(recipes):
        if (stand_in := _stand_in(target, position, _recipe(name, b.symbols), b)) is None:
            kept.append(position)
        else:
            copies[position].replace_all_uses_with(arguments[stand_in])
            target.entry_block.erase_arg(copies[position])
            b.changed(target)
    target.set_clause("private_vars", [variables[position] for position in kept])
    target.private_syms = ArrayAttr([recipes[position] for position in kept]) if kept else None
    target.private_maps = DenseArrayBase.from_list(i64, [molds[p] for p in kept]) if kept else None


def _uses_as_mold(value: SSAValue, symbols: Symbols) -> Iterator[bool]:
    """For each use of a variable that is no inquiry: whether it only shapes a `private` copy."""
    for use in value.uses:
        op = use.operation
        is_descriptor = isinstance(op, fir.LoadOp) and isinstance(op.res.type, _DESCRIPTORS)
        if (isinstance(op, _SAME_DATA) and use.index == 0) or is_descriptor:
            yield from _uses_as_mold(op.results[0], symbols)
        elif isinstance(op, fir.StoreOp) and isinstance(op.memref.owner, fir.AllocaOp):
            if use.index == 0:
                yield from _uses_as_mold(op.memref, symbols)
        elif isinstance(op, omp.PrivateClause) and op.private_syms:
            pairs = zip(op.private_vars, op.private_syms, strict=True)
            molds = [n for v, n in pairs if v is value and not _is_copied(_recipe(n, symbols))]
            yield len(molds) == list(op.operands).count(value)
        elif not isinstance(op, _SHAPE_INQUIRIES):
            yield False


@pattern
def spare_inner_privates(target: omp.TargetOp, b: Builder) -> None:
    """`private` on a combined directive is the inner construct's, and leaves an implicit map."""
    arguments = dict(zip(target.map_vars, target.block_args("map_vars"), strict=True))
    for tree in editing(target, b, "map_vars"):
        is_implicit = ClauseMapFlags.IMPLICIT in tree.data.flags and not tree.is_partial
        if not is_implicit or is_declare_target(tree.op.var_ptr):
            continue
        if set(_uses_as_mold(arguments[tree.op.omp_ptr], b.symbols)) == {True}:
            _send_shape(tree)
