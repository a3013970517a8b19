"""`omp-expand-descriptor-maps`: a map of a descriptor also maps the data that it describes.

    map(tofrom: box)   becomes   map(always, to: box), with the child map(tofrom: *box.base_addr)

The child takes the user's map type, bounds and mapper. Flang has usually done this already.
"""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from xomp.analysis.map_tree import MapNode, clauses_of, constructs_with_maps, read_trees
from xomp.dialects import fir, omp
from xomp.dialects.diagnostics import unsupported
from xomp.dialects.omp import ClauseMapFlags
from xomp.dialects.symbols import Symbols
from xomp.rewrite.fir_maps import MapBuilder
from xomp.transforms.maps.memref_maps import expand_memrefs

DESCRIPTOR_FLAGS = ClauseMapFlags.ALWAYS | ClauseMapFlags.TO
_FOR_THE_DATA = ("mapper_id", "partial_map")


def is_plain_descriptor(node: MapNode) -> bool:
    return (
        isinstance(node.op.var_type, fir.BaseBoxType)
        and fir.box_of(node.op.var_ptr.type) is not None
        and not (node.is_pointee or node.by_copy or node.described)
    )


def expand(node: MapNode) -> None:
    op = node.op
    moved = {key: op.properties[key] for key in _FOR_THE_DATA if key in op.properties}
    data = MapBuilder(op).pointee(op.var_ptr, node.flags, bounds=op.bounds, **moved)
    data.children, node.children = node.children, [data]
    node.flags = DESCRIPTOR_FLAGS | (node.flags & ClauseMapFlags.IMPLICIT)
    node.is_partial = False
    op.mapper_id = None
    op.set_clause("bounds", ())


def _is_from_workdistribute(op: Operation) -> bool:
    if isinstance(op, omp.MapInfoOp):
        return MapNode(op).name.startswith("__flang_workdistribute")
    return isinstance(op, fir.BoxTotalElementsOp) and fir.is_assumed_type(op.box.type)


def refuse_split_workdistribute(region: omp.TargetDataOp) -> None:
    """Flang splits `target teams workdistribute` into kernels and host code, inside a data region.
    With descriptors, that code hands the kernels host addresses, and fills too few elements."""
    has_descriptors = any(fir.box_of(tree.op.var_type) for tree in read_trees(region))
    if has_descriptors and any(map(_is_from_workdistribute, region.entry_block.ops)):
        what = "'target teams workdistribute' on allocatable, pointer or assumed-shape arrays"
        raise unsupported(what, region)


@dataclass(frozen=True)
class ExpandDescriptorMapsPass(ModulePass):
    name = "omp-expand-descriptor-maps"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        symbols = Symbols(op)
        for construct in constructs_with_maps(op):
            if isinstance(construct, omp.TargetDataOp):
                refuse_split_workdistribute(construct)
            for clause in clauses_of(construct):
                expand_memrefs(construct, clause, symbols)
            trees = {clause: read_trees(construct, clause) for clause in clauses_of(construct)}
            # These data are on the device already, so their descriptors are mapped alone.
            resident = {tree.op for tree in trees.pop("has_device_addr_vars", ())}
            looked_up = {tree.op.var_ptr for tree in trees.get("use_device_addr_vars", ())}
            if isinstance(construct, omp.TargetDataOp):
                resident |= {tree.op for tree in trees["map_vars"] if tree.op.var_ptr in looked_up}
            for tree in (tree for listed in trees.values() for tree in listed):
                plain = [node for node in tree.walk() if is_plain_descriptor(node)]
                if plain and not (tree.op in resident and DESCRIPTOR_FLAGS in tree.flags):
                    for node in plain:
                        expand(node)
                    tree.save()
