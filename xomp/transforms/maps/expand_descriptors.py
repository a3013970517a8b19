"""`omp-expand-descriptor-maps`: a map of a descriptor also maps the data that it describes.

    map(tofrom: box)   becomes   map(always, to: box), with the child map(tofrom: *box.base_addr)

The child takes the user's map type, bounds and mapper. Flang has usually done this already.
"""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from xomp.analysis.map_tree import MapNode, clauses_of, read_trees
from xomp.dialects import fir, omp
from xomp.dialects.omp import ClauseMapFlags
from xomp.rewrite import Builder, apply_patterns, pattern
from xomp.rewrite.fir_maps import (
    before_map,
    map_pointee,
)
from xomp.rewrite.maps import editing
from xomp.transforms.maps.memref_maps import expand_memrefs

DESCRIPTOR_FLAGS = ClauseMapFlags.ALWAYS | ClauseMapFlags.TO
_FOR_THE_DATA = ("mapper_id", "partial_map")


def is_plain_descriptor(node: MapNode) -> bool:
    return (
        isinstance(node.op.var_type, fir.BaseBoxType)
        and fir.box_of(node.op.var_ptr.type) is not None
        and not (node.is_pointee or node.by_copy or node.described)
    )


def _expand(node: MapNode, b: Builder) -> None:
    op = node.op
    moved = {key: op.properties[key] for key in _FOR_THE_DATA if key in op.properties}
    data = map_pointee(before_map(op, b), op.var_ptr, node.flags, bounds=op.bounds, **moved)
    data.children, node.children = node.children, [data]
    node.flags = DESCRIPTOR_FLAGS | (node.flags & ClauseMapFlags.IMPLICIT)
    node.is_partial = False
    op.mapper_id = None
    op.set_clause("bounds", ())


@pattern
def expand_descriptors(construct: omp.MapClause, b: Builder) -> None:
    # These data are on the device already, so their descriptors are mapped alone.
    resident = set[Operation]()
    if isinstance(construct, omp.TargetOp):
        resident = {tree.op for tree in read_trees(construct, "has_device_addr_vars")}
    elif isinstance(construct, omp.TargetDataOp):
        looked_up = {tree.op.var_ptr for tree in read_trees(construct, "use_device_addr_vars")}
        resident = {tree.op for tree in read_trees(construct) if tree.op.var_ptr in looked_up}
    clauses = (clause for clause in clauses_of(construct) if clause != "has_device_addr_vars")
    for tree in editing(construct, b, *clauses):
        if not (tree.op in resident and DESCRIPTOR_FLAGS in tree.flags):
            for node in list(filter(is_plain_descriptor, tree.walk())):
                _expand(node, b)


PATTERNS = (expand_memrefs, expand_descriptors)


@dataclass(frozen=True)
class ExpandDescriptorMapsPass(ModulePass):
    name = "omp-expand-descriptor-maps"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        apply_patterns(op, PATTERNS)
