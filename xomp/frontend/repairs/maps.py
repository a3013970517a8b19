"""`omp-repair-maps`: makes Flang's maps say what the directive said.

Each pattern mends one way in which Flang 22 loses or distorts the meaning.
Afterwards a construct lists only its roots, each variable once.
"""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects import arith
from xdsl.dialects.builtin import ModuleOp, UnitAttr
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from xomp.analysis.addresses import attributes_of
from xomp.analysis.map_tree import (
    MOTION,
    MapNode,
    arguments_of,
    clauses_of,
    read_trees,
)
from xomp.dialects import fir, omp
from xomp.dialects.diagnostics import unsupported
from xomp.dialects.omp import ClauseMapFlags
from xomp.frontend.repairs import default_mappers, map_captures
from xomp.frontend.repairs.map_subscripts import repair_subscripts
from xomp.rewrite import Builder, apply_patterns, pattern
from xomp.rewrite.fir_maps import (
    before_map,
    data_address,
    map_of,
)
from xomp.rewrite.maps import editing, editing_records, remove_maps

_ADDED = ".implicit_map"
"""Ends the name of a member that no clause lists."""
_OWN_PATHS = "xomp.own_paths"
"""On a map whose members' paths have been mended."""
_READS = (fir.LoadOp, fir.BoxDimsOp, fir.BoxAddrOp, fir.BoxOffsetOp, fir.CoordinateOp, arith.SubiOp)
_READ_ONLY = (fir.FortranVariableFlags.INTENT_IN, fir.FortranVariableFlags.PARAMETER)


def _is_list_item(node: MapNode) -> bool:
    """Otherwise it is a parent that Flang made up."""
    return omp.LISTED in node.op.attributes


def _erase_unused_reads(values: Iterable[SSAValue], b: Builder) -> None:
    """Flang reads a member's bounds even from an absent dummy, and LLVM then thinks it present."""
    for op in [value.owner for value in values]:
        if isinstance(op, _READS) and op.parent and not any(r.first_use for r in op.results):
            operands = list(op.operands)
            b.erase(op)
            _erase_unused_reads(operands, b)


@pattern
def drop_implicit_members(construct: omp.MapClause, b: Builder) -> None:
    """To a record that is mapped whole, Flang adds the allocatables that the kernel mentions, and
    may then call it partial. `omp-deepen-maps` adds them all."""
    inputs: list[SSAValue] = []
    for tree in editing_records(construct, b):
        root = tree.data
        listed = [child for child in root.children if not child.name.endswith(_ADDED)]
        made_up = any(map(_is_list_item, listed)) and not _is_list_item(tree)
        if len(listed) < len(root.children) and not made_up:
            added = (
                node for child in root.children if child not in listed for node in child.walk()
            )
            for op in (node.op for node in added):
                bounds = (value.owner for value in op.bounds if isinstance(value.owner, Operation))
                inputs += (*op.operands, *(value for each in bounds for value in each.operands))
            root.children, root.is_partial = listed, False
    _erase_unused_reads(inputs, b)


def _field_of(op: object) -> Hashable:
    return (fir.data_type(op.ref.type), *op.indices) if isinstance(op, fir.CoordinateOp) else None


@pattern
def tame_implicit_members(construct: omp.MapClause, b: Builder) -> None:
    """Beside listed members, those that Flang added stay if the kernel does use them. It goes by
    a component's name alone, in any type, and gives each the map type of some other member."""
    for tree in editing_records(construct, b):
        root = tree.data
        if added := [child for child in root.children if child.name.endswith(_ADDED)]:
            used = {_field_of(op) for op in construct.walk()}
            for child in added:
                child.data.flags = MOTION | ClauseMapFlags.IMPLICIT
                if _field_of(child.op.var_ptr.owner) not in used:
                    root.children.remove(child)


@pattern
def drop_descriptor_step(construct: omp.MapClause, b: Builder) -> None:
    """Where Flang maps a dummy's data without its descriptor, paths still step through that."""
    for tree in editing_records(construct, b):
        without_descriptor = isinstance(tree.op.var_ptr.owner, fir.IfOp | fir.BoxAddrOp)
        is_whole = tree.children and not tree.is_partial and not tree.is_pointee
        if without_descriptor and is_whole and _OWN_PATHS not in tree.op.attributes:
            tree.op.attributes[_OWN_PATHS] = UnitAttr()
            for child in tree.children:
                child.path = child.path[1:] or child.path


@pattern
def unwrap_boxed_members(construct: omp.MapClause, b: Builder) -> None:
    """An array member with lower bounds gets a temporary descriptor, which is not in its parent."""
    for tree in editing_records(construct, b):
        for parent in tree.walk():
            for position, member in enumerate(parent.children):
                box, data = member.op.var_type, member.described
                is_temporary = not (fir.is_allocatable(box) or fir.is_pointer(box))
                if data and isinstance(box, fir.BaseBoxType) and is_temporary:
                    at = before_map(member.op, b)
                    address = data_address(at, member.op.var_ptr)
                    fields = {"bounds": data.op.bounds, "mapper_id": data.op.mapper_id}
                    plain = map_of(at, address, data.flags, member.name, **fields)
                    parent.children[position] = MapNode(plain.op, member.path, data.children)


@pattern
def mark_partial_parents(construct: omp.MapClause, b: Builder) -> None:
    """Behind a descriptor, a parent that only holds its members together looks mapped whole."""
    for tree in editing_records(construct, b):
        for node in tree.walk():
            if node.children and not node.described and node.flags is ClauseMapFlags.NONE:
                node.is_partial = True
        _mark_made_up(tree, construct)


def _mark_made_up(node: MapNode, construct: omp.MapClause) -> None:
    """Flang makes up a parent for each allocatable or pointer on the way to a list item."""
    record = node.data
    if record.children and not record.is_partial and not record.mapper:
        if any(_is_list_item(each) for child in record.children for each in child.walk()):
            record.is_partial = not _is_list_item(node)
        elif record is not node:
            in_place = any(not child.described for child in record.children)
            record.is_partial = in_place or isinstance(construct, omp.TargetUpdateOp)
    for child in record.children:
        _mark_made_up(child, construct)


@pattern
def spare_constants(construct: omp.TargetOp | omp.TargetDataOp, b: Builder) -> None:
    """An `intent(in)` array cannot have changed, and may be in memory that cannot be written."""
    for tree in editing(construct, b):
        attributes = attributes_of(tree.op.var_ptr)
        is_constant = any(attribute in attributes for attribute in _READ_ONLY)
        # What a pointer leads to may change all the same.
        is_deep = fir.FortranVariableFlags.POINTER in attributes or isinstance(
            fir.scalar_type(tree.op.var_ptr.type), fir.RecordType
        )
        if is_constant and not is_deep and MOTION in tree.data.flags:
            tree.data.flags &= ~ClauseMapFlags.FROM


@pattern
def merge_repeated_members(construct: omp.MapClause, b: Builder) -> None:
    for tree in editing_records(construct, b):
        for node in tree.walk():
            repeats = _merge_repeats(node.children, lambda child: child.path)
            node.children = [child for child in node.children if child not in repeats]


@pattern
def merge_made_up_parents(construct: omp.MapClause, b: Builder) -> None:
    """In `map(x%p%a, x%p)`, Flang may make up a parent for `a` although `x%p` is listed."""
    for tree in editing_records(construct, b):
        for node in tree.walk():
            wholes = [child for child in node.children if child.described and _is_list_item(child)]
            for made_up in [child for child in node.children if child.data.is_partial]:
                for whole in wholes:
                    if whole.path == made_up.path and made_up.name.startswith(f"{whole.name}%"):
                        whole.data.children += made_up.data.children
                        node.children.remove(made_up)
                        break


def _merge_repeats(
    nodes: list[MapNode], address: Callable[[MapNode], Hashable]
) -> dict[MapNode, MapNode]:
    """Gives the first map of an item the map types of its repeats: a construct counts it once."""
    firsts: dict[Hashable, MapNode] = {}
    repeats: dict[MapNode, MapNode] = {}
    for node in nodes:
        if node.name and not node.data.children and not node.by_copy:
            first = firsts.setdefault((address(node), node.name, node.data.mapper), node)
            if first is not node:
                first.data.flags |= node.data.flags
                repeats[node] = first
    return repeats


@pattern
def list_only_roots(construct: omp.MapClause, b: Builder) -> None:
    """Flang lists each member in the clause as well, where it looks like a map of its own."""
    for clause in clauses_of(construct):
        roots = {tree.op.omp_ptr for tree in read_trees(construct, clause)}
        remove_maps(construct, clause, set(construct.clause(clause)) - roots, b)


@pattern
def merge_repeated_items(construct: omp.MapClause, b: Builder) -> None:
    """`map(to: n) map(from: n)` is one map."""
    for clause in clauses_of(construct):
        repeats = _merge_repeats(read_trees(construct, clause), lambda tree: tree.op.var_ptr)
        arguments = dict(
            zip(construct.clause(clause), arguments_of(construct, clause), strict=False)
        )
        for repeat, first in repeats.items() if arguments else ():
            arguments[repeat.op.omp_ptr].replace_all_uses_with(arguments[first.op.omp_ptr])
        remove_maps(construct, clause, {repeat.op.omp_ptr for repeat in repeats}, b)


def _is_from_workdistribute(op: Operation) -> bool:
    if isinstance(op, omp.MapInfoOp):
        return MapNode(op).name.startswith("__flang_workdistribute")
    return isinstance(op, fir.BoxTotalElementsOp) and fir.is_assumed_type(op.box.type)


@pattern
def refuse_split_workdistribute(region: omp.TargetDataOp, b: Builder) -> None:
    """Flang splits `target teams workdistribute` into kernels and host code, inside a data region.
    With descriptors, that code hands the kernels host addresses, and fills too few elements."""
    has_descriptors = any(fir.box_of(tree.op.var_type) for tree in read_trees(region))
    if has_descriptors and any(map(_is_from_workdistribute, region.entry_block.ops)):
        what = "'target teams workdistribute' on allocatable, pointer or assumed-shape arrays"
        raise unsupported(what, region)


PATTERNS = (
    refuse_split_workdistribute,
    repair_subscripts,
    list_only_roots,
    drop_implicit_members,
    tame_implicit_members,
    mark_partial_parents,
    drop_descriptor_step,
    unwrap_boxed_members,
    spare_constants,
    merge_made_up_parents,
    merge_repeated_members,
    merge_repeated_items,
    *map_captures.PATTERNS,
    *default_mappers.PATTERNS,
)


@dataclass(frozen=True)
class RepairMapsPass(ModulePass):
    name = "omp-repair-maps"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        apply_patterns(op, PATTERNS)
        default_mappers.erase_invented(op)
