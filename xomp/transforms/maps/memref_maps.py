"""Maps of memrefs. One with a static layout is an address; any other is a descriptor."""

from xdsl.dialects.builtin import MemRefType, i64
from xdsl.ir import SSAValue
from xdsl.rewriter import Rewriter
from xdsl.utils.hints import isa

from xomp.abi import layout
from xomp.analysis.map_tree import MapNode, arguments_of, clauses_of
from xomp.dialects import omp
from xomp.rewrite import Builder, pattern, ptr
from xomp.rewrite.fir_maps import (
    before_map,
    map_of,
)
from xomp.rewrite.maps import editing, erase_unused_maps

_SIZES, _STRIDES = 1, 2


def _bounds(b: Builder, node: MapNode, fields: SSAValue, type: MemRefType) -> list[SSAValue]:
    """A map lists its dimensions from the innermost, which is a memref's last."""
    given = [op for value in node.op.bounds if isinstance(op := value.owner, omp.MapBoundsOp)]
    bounds: list[SSAValue] = []
    for position, dimension in enumerate(reversed(range(type.get_num_dims()))):
        section = given[position] if position < len(given) else None
        op = omp.MapBoundsOp.of(
            lower_bound=section and section.lower_bound,
            upper_bound=section and section.upper_bound,
            extent=section.extent if section else b.extract(fields, _SIZES, dimension),
            stride=b.mul(
                b.extract(fields, _STRIDES, dimension),
                b.const(layout.size_of(type.element_type), i64),
            ),
            stride_in_bytes=True,
            location=b.location,
        )
        b.insert(op)
        bounds.append(op.result)
    return bounds


def _as_descriptor(node: MapNode, type: MemRefType, b: Builder) -> MapNode:
    b = before_map(node.op, b).in_llvm()
    fields = b.cast(node.op.var_ptr, layout.llvm_type(type))
    slot = b.alloca(fields.type)
    b.store(fields, slot)
    data = map_of(
        b,
        slot,
        node.flags,
        "",
        var_type=type.element_type,
        var_ptr_ptr=slot,
        bounds=_bounds(b, node, fields, type),
        mapper_id=node.op.mapper_id,
    )
    root = map_of(b, slot, omp.ClauseMapFlags.TO, node.name, var_type=fields.type)
    root.by_copy, data.path, root.children = True, (0,), [data]
    root.save()
    return root


@pattern
def expand_memrefs(construct: omp.MapClause, b: Builder) -> None:
    for clause in clauses_of(construct):
        maps = (value.owner for value in construct.clause(clause))
        if any(type(op) is omp.MapInfoOp and type(op.var_ptr.type) is MemRefType for op in maps):
            _expand(construct, clause, b)


def _expand(construct: omp.OpenMPOp, clause: str, b: Builder) -> None:
    for node in editing(construct, b, clause):
        type = node.op.var_ptr.type
        if not isa(type, MemRefType):
            continue
        if layout.llvm_type(type) == ptr:
            node.op.properties["var_type"] = layout.storage_type(type)
            continue
        old, new = node.op.omp_ptr, _as_descriptor(node, type, b).op.omp_ptr
        for value, argument in zip(
            construct.clause(clause), arguments_of(construct, clause), strict=False
        ):
            if value is old:
                address = Rewriter.replace_value_with_new_type(argument, ptr)
                users = list(address.uses)
                inside = b.in_llvm().at_start(construct.regions[0].blocks[0])
                memref = inside.cast(inside.load(layout.llvm_type(type), address), type)
                for use in users:
                    use.operation.operands[use.index] = memref
        old.replace_uses_with_if(new, lambda use: use.operation is construct)
        erase_unused_maps([old], b)
