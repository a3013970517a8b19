"""Flattens map trees into the entries that libomptarget works through.

The runtime knows only ranges of bytes, each with a map type. For one tree they are:

- each separate piece of *storage*, which has a reference count. For a partial record that is
  the span of its mapped members, and it moves no data;
- each *member*, marked `MEMBER_OF` its storage, so that it moves data but is not counted;
- for each pointee, an *attachment*, which aims the device's copy of the pointer at it. For a
  descriptor this also sends the bounds, and keeps both safe from later copies of the record.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from xdsl.dialects.builtin import UNKNOWN_LOC, LocationAttr
from xdsl.ir import Attribute, SSAValue

from xomp.abi import layout
from xomp.abi.map_types import MODIFIERS, MOTION, MapType
from xomp.analysis.map_tree import MapNode
from xomp.analysis.structure import constant_of
from xomp.dialects import llvm, tgt
from xomp.dialects.diagnostics import unsupported
from xomp.dialects.omp import ClauseMapFlags
from xomp.rewrite import Builder, Operand
from xomp.transforms.maps.placement import POINTER_SIZE, Placement, both, mapper_of
from xomp.transforms.maps.sections import Section

_BITS = {
    ClauseMapFlags.STORAGE: MapType.NONE,
    ClauseMapFlags.TO: MapType.TO,
    ClauseMapFlags.FROM: MapType.FROM,
    ClauseMapFlags.ALWAYS: MapType.ALWAYS,
    ClauseMapFlags.DELETE: MapType.DELETE,
    ClauseMapFlags.PTR_AND_OBJ: MapType.PTR_AND_OBJ,
    ClauseMapFlags.RETURN_PARAM: MapType.RETURN_PARAM,
    ClauseMapFlags.PRIVATE: MapType.PRIVATE,
    ClauseMapFlags.LITERAL: MapType.LITERAL,
    ClauseMapFlags.IS_DEVICE_PTR: MapType.LITERAL,
    ClauseMapFlags.IMPLICIT: MapType.IMPLICIT,
    ClauseMapFlags.CLOSE: MapType.CLOSE,
    ClauseMapFlags.PRESENT: MapType.PRESENT,
    ClauseMapFlags.OMPX_HOLD: MapType.OMPX_HOLD,
}


def _union(types: Iterable[MapType]) -> MapType:
    union = MapType.NONE
    for type in types:
        union |= type
    return union


def map_type_of(node: MapNode) -> MapType:
    for flag in node.flags:
        if flag not in _BITS:
            raise unsupported(f"the map modifier '{str(flag.name).lower()}'", node.op)
    return _union(_BITS[flag] for flag in node.flags)


def _holds_pointers(type: Attribute) -> bool:
    if isinstance(type, llvm.LLVMStructType):
        return any(map(_holds_pointers, type.types))
    if isinstance(type, llvm.LLVMArrayType):
        return _holds_pointers(type.type)
    return isinstance(type, llvm.LLVMPointerType)


def is_refreshed(node: MapNode) -> bool:
    """Whether `always` is done by an update: the runtime's would overwrite attached pointers."""
    return (
        ClauseMapFlags.ALWAYS | ClauseMapFlags.TO in node.flags
        and not (node.described or node.is_partial or node.by_copy)
        and _holds_pointers(layout.storage_type(node.op.var_type))
    )


def is_whole_variable(place: Placement, b: Builder) -> bool:
    """Whether something is a local or a global of its own, and so part of nothing else."""
    source, type = place.base.owner, place.node.op.var_type
    if isinstance(source, llvm.AddressOfOp):
        variable = b.symbols[source.global_name.root_reference.data]
        return isinstance(variable, llvm.GlobalOp) and variable.global_type == type
    return isinstance(source, llvm.AllocaOp) and source.elem_type == type


class Label(NamedTuple):
    """What the runtime calls an entry."""

    name: str = ""
    location: LocationAttr = UNKNOWN_LOC


@dataclass(eq=False)
class Entry:
    """The draft of a `tgt.entry`."""

    base: SSAValue
    begin: SSAValue
    size: Operand
    type: MapType
    label: Label = field(default_factory=Label)
    mapper: str | SSAValue | None = None
    """The function, by name or by address."""
    parent: Entry | None = None
    active: SSAValue | None = None
    """Where this is false, the entry becomes a literal, which maps nothing."""
    has_gaps: SSAValue | None = None
    """Where this is true, the range holds more than the section's own elements."""
    section: Section | None = None
    """Its elements, if `StridedArrays` is to move them where there are gaps."""
    part: SSAValue | None = None
    """What the mapper is told, if its record may be present in part."""
    is_bookkeeping: bool = False
    """Whether the entry keeps descriptors right, and so ignores the user's map type."""
    is_pointee: bool = False


def emit_entries(b: Builder, entries: Sequence[Entry]) -> list[tgt.EntryOp]:
    made: dict[Entry | None, tgt.EntryOp] = {}
    for entry in entries:
        known = constant_of(entry.size)
        op = made[entry] = tgt.EntryOp(
            entry.type,
            entry.base,
            entry.begin,
            entry.size if known is None else known,
            member_of=made.get(entry.parent),
            active=entry.active,
            has_gaps=entry.has_gaps,
            by_runs=bool(entry.has_gaps and entry.section),
            mapper=entry.mapper,
            part=entry.part,
            name=entry.label.name,
        )
        op.location = entry.label.location
        op.result.name_hint = "_".join(re.findall(r"[a-z]\w*", entry.label.name, re.A)) or None
        b.insert(op)
    return list(made.values())


@dataclass
class Flattener:
    b: Builder
    groups: list[list[Entry]] = field(default_factory=list[list[Entry]])
    """Each piece of storage, followed by its members."""
    attachments: list[Entry] = field(default_factory=list[Entry])
    entry_of: dict[MapNode, Entry] = field(default_factory=dict[MapNode, Entry])
    keeps_always: bool = False

    def entries(self, *, leaving: bool = False) -> list[Entry]:
        """Of two entries for the same storage only the first moves data, so put those first that
        do, and variables before the pointers that may lead into them."""

        def order(group: list[Entry]) -> tuple[bool, bool, bool, bool]:
            type = _union(entry.type for entry in group)
            needed = MapType.FROM if leaving else MapType.TO
            return group[0].size == 0, group[0].is_pointee, needed not in type, MOTION not in type

        ordered = [entry for group in sorted(self.groups, key=order) for entry in group]
        return ordered if leaving else ordered + self.attachments

    def add_trees(self, roots: Iterable[Placement]) -> None:
        for root in roots:
            if not root.node.by_copy:
                self.add(root, None, root.node.name)
                continue
            for data in root.children:
                self.add(data, None, root.node.name)
                # The descriptor is not mapped here, but it may be part of something that is.
                if not is_whole_variable(root, self.b):
                    self.attach(data, root, root.node.name)

    def add(self, place: Placement, group: list[Entry] | None, name: str) -> None:
        node = place.node
        name = node.name or name
        is_frame = node.is_partial or node.described is not None
        if group is None or not is_frame:
            entry = self.entry_of[node] = self._entry(place, is_frame, name)
            entry.parent = group[0] if group else None
            if group is None:
                self.groups.append(group := [])
                is_plain = not (node.children or node.mapper or self.keeps_always)
                entry.section = place.section if is_plain else None
            group.append(entry)
        for child in place.children:
            if child.pointer is None or ClauseMapFlags.PTR_AND_OBJ in child.node.flags:
                self.add(child, group, name)
            else:
                self.add(child, None, name)
                self.attach(child, place, name)
        if node.described:
            group.append(self._bare_descriptor(place, group[0], name))
        if node.is_pointee and node.path == () and MapType.PTR_AND_OBJ not in group[0].type:
            self.attach(place, None, name)

    def _entry(self, place: Placement, is_frame: bool, name: str) -> Entry:
        node = place.node
        type = self._frame_type(node) if is_frame else map_type_of(node)
        if is_refreshed(node) and not self.keeps_always:
            type &= ~MapType.ALWAYS
        explicit_pointer = place.pointer if MapType.PTR_AND_OBJ in type else None
        return Entry(
            explicit_pointer or place.base,
            place.begin,
            place.size,
            type,
            Label(name, node.op.location),
            mapper_of(self.b, place),
            active=place.exists,
            has_gaps=place.has_gaps,
            part=place.part if node.mapper else None,
            is_pointee=place.pointer is not None,
        )

    def _frame_type(self, node: MapNode) -> MapType:
        """The type of storage that is mapped only for the sake of its children.

        Deleting a component's data only releases the record, which may be in use for others.
        """
        if node.described:
            return map_type_of(node.described) & (MapType.IMPLICIT | MapType.DELETE)
        types = [
            self._frame_type(c) if c.is_partial else map_type_of(c.data) for c in node.children
        ]
        implicit = all(MapType.IMPLICIT in type for type in types)
        in_place = [t for t, c in zip(types, node.children, strict=True) if not c.data.is_pointee]
        modifiers = _union(in_place) & MODIFIERS & ~MapType.IMPLICIT
        return modifiers | (MapType.IMPLICIT if implicit else MapType.NONE)

    def _bare_descriptor(self, place: Placement, storage: Entry, name: str) -> Entry:
        """Sends a descriptor that has no data to be attached to: unallocated, or empty."""
        b, data = self.b, place.children[0]
        assert data.exists is not None
        is_null = b.negated(data.exists)
        unattached = b.binary("or", is_null, b.icmp("eq", data.size, 0))
        # The descriptor of a `declare target` variable is always present, so never new. An
        # implicit map must still leave alone what the device has allocated for itself.
        overwrites = not place.node.path and ClauseMapFlags.IMPLICIT not in data.node.flags
        return Entry(
            place.base,
            place.begin,
            place.size,
            MapType.TO | MapType.ALWAYS if overwrites else MapType.TO,
            Label(name, place.node.op.location),
            parent=storage,
            active=both(b, place.exists, is_null if overwrites else unattached),
            is_bookkeeping=True,
        )

    def attach(self, data: Placement, holder: Placement | None, name: str) -> None:
        assert data.pointer is not None
        if ClauseMapFlags.PRIVATE in data.node.flags:
            return
        size = holder.size if holder and holder.node.described else POINTER_SIZE
        self.attachments.append(
            Entry(
                data.pointer,
                data.begin,
                size,
                MapType.ATTACH | MapType.ALWAYS,
                Label(name, data.node.op.location),
                active=data.exists,
                is_bookkeeping=True,
            )
        )
