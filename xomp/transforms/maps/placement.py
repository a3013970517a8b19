"""Computes where each node of a map tree is in the host's memory.

A null address, that of an absent dummy or of an unallocated array, maps nothing, and neither does
anything below it.
"""

from __future__ import annotations

from dataclasses import dataclass

from xdsl.dialects.builtin import I64, DenseArrayBase, i64
from xdsl.ir import Operation, SSAValue
from xdsl.utils.hints import isa

from xomp.abi import descriptor, layout
from xomp.analysis.map_tree import FIELD_OFFSETS, OPTIONAL, MapNode
from xomp.dialects import llvm
from xomp.dialects.omp import ClauseMapFlags
from xomp.rewrite import Builder, Operand, ptr
from xomp.rewrite.failure import fail
from xomp.transforms.maps.parts import admits, find_part
from xomp.transforms.maps.sections import Section

POINTER_SIZE = layout.size_of(ptr)
_NEVER_NULL = ("llvm.alloca", "llvm.mlir.addressof")
_ZEROS_SIZE = descriptor.size(descriptor.MAX_RANK, addendum=True)


@dataclass
class Placement:
    node: MapNode
    base: SSAValue
    """Where the variable starts. A section may begin later."""
    begin: SSAValue
    size: Operand
    exists: SSAValue | None
    """False at run time if there is nothing to map. `None` where there always is."""
    children: list[Placement]
    pointer: SSAValue | None = None
    """For a pointee, the address of the pointer to it."""
    has_gaps: SSAValue | None = None
    """Whether the range also holds elements that the section leaves out."""
    section: Section | None = None
    part: SSAValue | None = None
    """For a record that may be present in part, as `parts.py` defines it."""


def both(b: Builder, lhs: SSAValue | None, rhs: SSAValue | None) -> SSAValue | None:
    return b.binary("and", lhs, rhs) if lhs and rhs else lhs or rhs


def readable(b: Builder, address: SSAValue, exists: SSAValue | None) -> SSAValue:
    """The address of a scalar or a descriptor, or of zeros where it does not exist."""
    if exists is None:
        return address
    name = ".omp.zeros"
    if name not in b.symbols:
        b.define(name, llvm.LLVMArrayType(_ZEROS_SIZE // 8, i64), constant=True)
    return b.select(exists, address, b.address_of(name))


def _is_not_null(b: Builder, address: SSAValue) -> SSAValue | None:
    origin = address.owner
    while isinstance(origin, llvm.GEPOp):
        origin = origin.ptr.owner
    if isinstance(origin, Operation) and origin.name in _NEVER_NULL:
        return None
    return b.icmp("ne", address, 0)


def _has_explicit_pointer(node: MapNode) -> bool:
    return node.is_pointee or ClauseMapFlags.PTR_AND_OBJ in node.flags


def place(b: Builder, node: MapNode, device: SSAValue | None = None) -> Placement:
    """With a `device`, it leaves out the absent components of a record that is there in part."""
    checked = not node.by_copy or OPTIONAL in node.op.attributes
    exists = _is_not_null(b, b.cast(node.op.var_ptr, ptr)) if checked else None
    return _place(b, node, exists, device)


def place_in_mapper(b: Builder, node: MapNode, part: SSAValue) -> Placement:
    return _place(b, node, None, None, part)


def _place(
    b: Builder,
    node: MapNode,
    exists: SSAValue | None,
    device: SSAValue | None,
    part: SSAValue | None = None,
) -> Placement:
    base, pointer = b.cast(node.op.var_ptr, ptr), None
    if _has_explicit_pointer(node):
        pointer = b.cast(node.op.var_ptr_ptr or base, ptr)
        base = b.load(ptr, readable(b, pointer, exists))
        exists = b.icmp("ne", base, 0)

    def children() -> list[Placement]:
        gates = (part and admits(b, part, b.cast(c.op.var_ptr, ptr)) for c in node.children)
        pairs = zip(node.children, gates, strict=True)
        return [_place(b, child, both(b, exists, gate), device) for child, gate in pairs]

    if node.is_partial:
        members = children()
        return Placement(node, base, *_span_of(b, members), exists, members, pointer)
    section = Section.of(b, node.op)
    payload = section.payload(b)
    offset, size = section.span(b, payload)
    has_gaps = b.icmp("sgt", size, payload) if size != payload else None
    begin = b.offset(base, offset)
    if device and isa(offsets := node.op.attributes.get(FIELD_OFFSETS), DenseArrayBase[I64]):
        records = (begin, b.select(exists, size, 0) if exists else size, section.record_size)
        part = find_part(b, records, offsets.get_values(), device)
    members = children()
    return Placement(node, base, begin, size, exists, members, pointer, has_gaps, section, part)


def _span_of(b: Builder, children: list[Placement]) -> tuple[SSAValue, Operand]:
    """From the first mapped member to the last, whatever order the clauses name them in."""
    ranges = [(c.pointer, POINTER_SIZE) if c.pointer else (c.begin, c.size) for c in children]
    begin, size = ranges[0]
    if len(ranges) == 1:
        return begin, size
    end = b.offset(begin, size)
    for start, size in ranges[1:]:
        begin, end = b.min(begin, start, "ult"), b.max(end, b.offset(start, size), "ugt")
    return begin, b.sub(b.convert("ptrtoint", end, i64), b.convert("ptrtoint", begin, i64))


def _rank(b: Builder, box: SSAValue) -> SSAValue:
    field = descriptor.Field.RANK
    return b.resize(b.load(field.type, b.offset(box, field.offset)), i64)


def mapper_function(mapper: str) -> str:
    return f".omp_mapper.{mapper}"


def mapper_of(b: Builder, data: Placement) -> str | SSAValue | None:
    """A mapper function's name, or its address where the dynamic type decides."""
    if not (data.node.type_mappers and data.pointer and data.exists):
        return data.node.mapper and mapper_function(data.node.mapper)
    box = readable(b, data.pointer, data.exists)
    addendum = b.add(b.mul(_rank(b, box), descriptor.DIM_SIZE), descriptor.HEADER_SIZE)
    description = b.load(ptr, b.offset(box, addendum))
    chosen = b.zero()
    for name, mapper in data.node.type_mappers.items():
        is_it = b.icmp("eq", description, b.address_of(name))
        chosen = b.select(is_it, b.address_of(mapper_function(mapper)), chosen)
    with b.if_(b.all(data.exists, b.icmp("eq", chosen, 0))):
        fail(b, "there is no mapper for the dynamic type of a polymorphic variable")
    return chosen


def describes_nothing(b: Builder, box: Placement) -> SSAValue:
    """Whether a descriptor's array has no bytes, and so can have no address on the device."""
    address = readable(b, box.base, box.exists)
    stored = layout.storage_type(box.node.op.var_type)
    assert isinstance(stored, llvm.LLVMStructType)
    # A string's length lies where a descriptor has the length of an element.
    size = b.load(i64, b.offset(address, descriptor.Field.ELEM_LEN.offset))
    dimensions = stored.types.data[len(descriptor.Field) :][:1]
    rank = sum(each.size.data for each in dimensions if isinstance(each, llvm.LLVMArrayType))
    for number in range(rank):
        extent = b.offset(address, descriptor.dim_offset(number, descriptor.Dim.EXTENT))
        count = b.load(i64, extent)
        if rank == descriptor.MAX_RANK:
            count = b.select(b.icmp("sgt", _rank(b, address), number), count, 1)
        size = b.mul(size, count)
    return b.icmp("eq", size, 0)
