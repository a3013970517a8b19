"""`omp-deepen-maps`: mapping a derived type maps its allocatable components, however deep.

OpenMP also applies each component's own default mapper. A type with neither gets no mapper at all,
and any other a mapper that moves the record in one piece and then follows its allocatables.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from zlib import crc32

from xdsl.context import Context
from xdsl.dialects.builtin import (
    ArrayAttr,
    DenseArrayBase,
    DictionaryAttr,
    ModuleOp,
    StringAttr,
    SymbolRefAttr,
    i64,
)
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.passes import ModulePass
from xdsl.utils.hints import isa

from xomp.abi import layout
from xomp.abi.names import link_name, type_description_name
from xomp.analysis.map_tree import (
    DEFAULT_MAPPERS,
    FIELD_OFFSETS,
    MOTION,
    SHALLOW,
    TYPE_MAPPERS,
    MapNode,
    Path,
)
from xomp.analysis.references import extensions
from xomp.dialects import fir, omp
from xomp.dialects.omp import ClauseMapFlags
from xomp.rewrite import Builder, apply_patterns, pattern
from xomp.rewrite.fir_maps import (
    before_map,
    data_address,
    map_of,
    map_pointee,
)
from xomp.rewrite.maps import editing
from xomp.transforms.maps.expand_descriptors import DESCRIPTOR_FLAGS

_DEEP = ".deep"


def _inner_records(record: fir.RecordType) -> Iterator[fir.RecordType]:
    """The types of the components that lie inside the record itself."""
    elements = map(fir.unwrap_sequence, record.field_types)
    return (element for element in elements if isinstance(element, fir.RecordType))


def has_allocatables(type: Attribute) -> bool:
    return isinstance(type, fir.RecordType) and (
        any(map(fir.is_allocatable, type.field_types))
        or any(map(has_allocatables, _inner_records(type)))
    )


def _is_scalar(node: MapNode) -> bool:
    return not isinstance(fir.data_type(node.op.var_ptr.type), fir.SequenceType)


def _field_offsets(record: fir.RecordType, start: int = 0) -> Iterator[int]:
    for number, field in enumerate(record.field_types):
        offset = start + layout.field_offset(record, number)
        yield from _field_offsets(field, offset) if isinstance(field, fir.RecordType) else (offset,)


def _set_type_mappers(node: MapNode, mappers: dict[fir.RecordType, SymbolRefAttr]) -> None:
    node.op.mapper_id = next(iter(mappers.values()))
    node.op.attributes[TYPE_MAPPERS] = DictionaryAttr(
        {
            link_name(type_description_name(type.type_name)): SymbolRefAttr(
                link_name(mapper.string_value())
            )
            for type, mapper in mappers.items()
        }
    )


class Deepener:
    def __init__(self, construct: omp.MapClause, b: Builder) -> None:
        self.b, self.symbols = b, b.symbols
        noted = construct.attributes.get(DEFAULT_MAPPERS)
        names = [name.data for name in noted] if isa(noted, ArrayAttr[StringAttr]) else []
        mappers = map(self.symbols.by_name.get, names)
        self.visible = {
            m.type: m.sym_name.data for m in mappers if isinstance(m, omp.DeclareMapperOp)
        }
        """The user's default mapper for each type."""

    def is_restricted(self, record: fir.RecordType) -> bool:
        """Whether a user's mapper governs some of the record's own storage."""
        inner = _inner_records(record)
        return any(each in self.visible or self.is_restricted(each) for each in inner)

    def mapper_for(self, type: Attribute, user: Operation) -> SymbolRefAttr | None:
        record = fir.scalar_type(type)
        return self.mapper_of(record, user) if self.needs_mapper(record) else None

    def needs_mapper(self, type: Attribute) -> bool:
        return type in self.visible or (isinstance(type, fir.RecordType) and self.is_deep(type))

    def mapper_of(self, record: Attribute, user: Operation) -> SymbolRefAttr:
        assert isinstance(record, fir.RecordType)
        if record in self.visible:
            return SymbolRefAttr(self.visible[record])
        # What it does depends on the default mappers in scope, and so must its name.
        scope = f".{crc32(' '.join(self.visible.values()).encode()):x}" if self.visible else ""
        if (name := f"{record.type_name}{_DEEP}{scope}") not in self.symbols:
            self.declare(name, record, user)
        return SymbolRefAttr(name)

    def dynamic_types(self, node: MapNode) -> list[fir.RecordType]:
        """Those that the data of a map can have in this program, if it is polymorphic."""
        box = node.op.var_ptr.type
        if not (node.is_pointee and fir.is_polymorphic(box)):
            return []
        types = extensions(fir.scalar_type(box), self.symbols)
        return [type for type in types if type_description_name(type.type_name) in self.symbols]

    def choose_by_type(self, node: MapNode, user: Operation) -> None:
        """A mapper steps through an array by the size of its own type, and knows no extension."""
        declared, types = fir.scalar_type(node.op.var_ptr.type), self.dynamic_types(node)
        if any(map(self.needs_mapper, types)):
            _set_type_mappers(node, {type: self.mapper_of(type, user) for type in types})
        else:
            node.op.mapper_id = self.mapper_for(declared, user)

    def extends_deeply(self, node: MapNode) -> bool:
        """Whether a dynamic type has more to follow than the declared one."""
        types = self.dynamic_types(node)
        added = (f for t in types if t != node.op.var_type for f in t.field_types[1:])
        return any(type in self.visible for type in types) or any(
            fir.is_allocatable(f) or self.needs_mapper(fir.unwrap_sequence(f)) for f in added
        )

    def is_deep(self, record: fir.RecordType) -> bool:
        return has_allocatables(record) or self.is_restricted(record)

    def declare(self, name: str, record: fir.RecordType, user: Operation) -> None:
        info = omp.DeclareMapperInfoOp.of(location=user.location)
        block = Block([info], arg_types=[fir.ReferenceType(record)])
        # Named before it is built, since a type can have allocatable components of itself.
        self.symbols.add(
            omp.DeclareMapperOp.of(
                sym_name=name, type=record, body=Region(block), location=user.location
            )
        )
        root = map_of(before_map(info, self.b), block.args[0], MOTION, "")
        self.add_components(root, block.args[0], root.op)
        root.save()
        info.set_clause("map_vars", [root.op.omp_ptr])

    def add_components(self, parent: MapNode, address: SSAValue, anchor: Operation) -> None:
        """Gives a record that is mapped whole a child for each component that needs one."""
        record = fir.unwrap_reference(address.type)
        assert isinstance(record, fir.RecordType)
        parent.is_partial = self.is_restricted(record)
        listed = {child.path for child in parent.children}
        b = before_map(anchor, self.b)

        def add(address: SSAValue, record: fir.RecordType, prefix: Path, owner: str) -> None:
            for number, (field, type) in enumerate(record.fields):
                path, name = (*prefix, number), f"{owner}%{field}" if parent.name else ""
                inner = fir.unwrap_sequence(type)
                is_deep = isinstance(inner, fir.RecordType) and self.is_deep(inner)
                needed = is_deep or fir.is_allocatable(type) or inner in self.visible
                if path in listed or not (needed or parent.op.partial_map.value.data):
                    continue
                component = b.component(address, number)
                if isinstance(type, fir.RecordType) and is_deep and type not in self.visible:
                    add(component, type, path, name)
                else:
                    node = self.map_component(anchor, component, parent.flags, name)
                    parent.children.append(MapNode(node.op, path, node.children))

        add(address, record, (), parent.name)

    def map_component(
        self, anchor: Operation, address: SSAValue, flags: ClauseMapFlags, name: str
    ) -> MapNode:
        b, type = before_map(anchor, self.b), fir.unwrap_reference(address.type)
        if fir.is_pointer(type):
            # The descriptor alone, as a copy of the whole record would move it.
            return map_of(b, address, flags, name, map_capture_type=omp.VariableCaptureKind.BY_COPY)
        if not fir.is_allocatable(type):
            return map_of(b, address, flags, name, mapper_id=self.mapper_for(type, anchor))
        data = map_pointee(b, address, flags)
        self.choose_by_type(data, anchor)
        return MapNode(map_of(b, address, DESCRIPTOR_FLAGS, name).op, children=[data])

    def deepen(self, tree: MapNode, construct: omp.MapClause) -> None:
        in_mapper = (
            construct.parent_op() if isinstance(construct, omp.DeclareMapperInfoOp) else None
        )
        for node in list(tree.walk()):
            record = fir.unwrap_sequence(node.op.var_type)
            if not isinstance(record, fir.RecordType) or node.is_partial or node.type_mappers:
                continue
            is_scalar = _is_scalar(node)
            if node.op.mapper_id and node.mapper != self.visible.get(record):
                if not is_scalar and record in self.dynamic_types(node):
                    _set_type_mappers(node, {record: node.op.mapper_id})
                continue
            if node.by_copy or node.flags & (ClauseMapFlags.PRIVATE | ClauseMapFlags.LITERAL):
                continue
            is_the_element = in_mapper is not None and node is tree and not node.is_pointee
            is_class = fir.is_polymorphic(node.op.var_ptr.type) and record not in self.visible
            # Its size is that of the dynamic type, and the declared type says all the rest.
            is_shallow_class = is_class and not self.extends_deeply(node)
            in_line = node.children or is_the_element or is_shallow_class
            if node.mapper or not (is_scalar and in_line):
                self.choose_by_type(node, construct)
            elif self.is_deep(record):
                # A mapper would map the listed components a second time.
                address = node.op.var_ptr
                if node.is_pointee:
                    address = data_address(before_map(node.op, self.b), address)
                self.add_components(node, address, node.op)


@pattern
def deepen_records(construct: omp.MapClause, b: Builder) -> None:
    owner = construct.parent_op()
    is_ours = isinstance(owner, omp.DeclareMapperOp) and _DEEP in owner.sym_name.data
    if not is_ours and SHALLOW not in construct.attributes:
        deepener = Deepener(construct, b)
        for tree in editing(construct, b, "map_vars"):
            deepener.deepen(tree, construct)


@pattern
def note_fields(target: omp.TargetOp, b: Builder) -> None:
    """A record that no clause lists may be present in part, and the launch must look for that."""
    for data in (tree.data for tree in editing(target, b, "map_vars")):
        record = fir.unwrap_sequence(data.op.var_type)
        is_implicit = ClauseMapFlags.IMPLICIT in data.flags
        has_components = data.mapper or (data.children and not data.is_partial)
        if (
            is_implicit
            and has_components
            and isinstance(record, fir.RecordType)
            and (offsets := list(_field_offsets(record)))
        ):
            data.op.attributes[FIELD_OFFSETS] = DenseArrayBase.from_list(i64, offsets)


PATTERNS = (deepen_records, note_fields)


@dataclass(frozen=True)
class DeepenMapsPass(ModulePass):
    name = "omp-deepen-maps"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        apply_patterns(op, PATTERNS)
