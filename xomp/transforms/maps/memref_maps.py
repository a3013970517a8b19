"""Maps of memrefs. One with a static layout is an address; any other is a descriptor."""

from xdsl.dialects.builtin import MemRefType, i64
from xdsl.ir import SSAValue
from xdsl.rewriter import Rewriter
from xdsl.utils.hints import isa

from xomp.abi import layout
from xomp.analysis.map_tree import MapNode, arguments_of, read_trees
from xomp.dialects import omp
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder, ptr
from xomp.rewrite.fir_maps import MapBuilder
from xomp.rewrite.maps import erase_unused_maps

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


def _as_descriptor(node: MapNode, type: MemRefType, symbols: Symbols) -> MapNode:
    b, maps = Builder.before(node.op, symbols).in_llvm(), MapBuilder(node.op)
    fields = b.cast(node.op.var_ptr, layout.llvm_type(type))
    slot = b.alloca(fields.type)
    b.store(fields, slot)
    data = maps.map(
        slot,
        node.flags,
        "",
        var_type=type.element_type,
        var_ptr_ptr=slot,
        bounds=_bounds(b, node, fields, type),
        mapper_id=node.op.mapper_id,
    )
    root = maps.map(slot, omp.ClauseMapFlags.TO, node.name, var_type=fields.type)
    root.by_copy, data.path, root.children = True, (0,), [data]
    root.save()
    return root


def expand_memrefs(construct: omp.OpenMPOp, clause: str, symbols: Symbols) -> None:
    for node in read_trees(construct, clause):
        type = node.op.var_ptr.type
        if not isa(type, MemRefType):
            continue
        if layout.llvm_type(type) == ptr:
            node.op.properties["var_type"] = layout.storage_type(type)
            continue
        old, new = node.op.omp_ptr, _as_descriptor(node, type, symbols).op.omp_ptr
        for value, argument in zip(
            construct.clause(clause), arguments_of(construct, clause), strict=False
        ):
            if value is old:
                address = Rewriter.replace_value_with_new_type(argument, ptr)
                users = list(address.uses)
                b = (
                    Builder.before(construct, symbols)
                    .in_llvm()
                    .at_start(construct.regions[0].blocks[0])
                )
                memref = b.cast(b.load(layout.llvm_type(type), address), type)
                for use in users:
                    use.operation.operands[use.index] = memref
        old.replace_uses_with_if(new, lambda use: use.operation is construct)
        erase_unused_maps([old])
