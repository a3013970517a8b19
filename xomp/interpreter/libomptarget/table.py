"""The present table: which ranges of host memory have a copy on a device, and for how long."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from xomp.abi.map_types import MAX_MEMBER_OF, MEMBER_OF_SHIFT, MapType
from xomp.dialects.diagnostics import Place
from xomp.interpreter.memory import Block


@dataclass(slots=True)
class Item:
    """One entry of a directive's map arrays."""

    base: int
    begin: int
    size: int
    type: int
    name: str
    place: Place | None
    """Of the directive."""
    mapper: int = 0
    members: tuple[str, ...] = ()
    """If it is the parent of members, their names."""

    def has(self, flags: MapType) -> bool:
        return bool(self.type & flags.value)

    @property
    def parent(self) -> int:
        """The position of the entry that it is a member of, or -1."""
        return (self.type >> MEMBER_OF_SHIFT & MAX_MEMBER_OF) - 1

    @property
    def is_member(self) -> bool:
        return self.parent >= 0


class Attachment(NamedTuple):
    """The two values of a pointer, or of a descriptor, whose device copy has been aimed."""

    on_host: bytes
    on_device: bytes


@dataclass(eq=False, slots=True)
class Mapping:
    item: Item
    """The one that made it."""
    device: int
    base: int
    begin: int
    end: int
    address: int
    """Of the copy."""
    block: Block | None
    """None where the memory is not the table's to free."""
    counts: list[float] = field(default_factory=lambda: [0, 0])
    """The ordinary reference count, and that of `ompx_hold`."""
    attachments: dict[int, Attachment] = field(default_factory=dict[int, Attachment])
    pointers: list[int] = field(default_factory=list[int])
    """The host addresses in `attachments`, in order."""
    pending_ends: int = 0

    @property
    def references(self) -> float:
        return sum(self.counts)

    @property
    def is_permanent(self) -> bool:
        return self.references == math.inf

    def translate(self, host_address: int) -> int:
        return self.address + host_address - self.begin

    def attach(self, pointer: int, attachment: Attachment) -> None:
        if pointer not in self.attachments:
            insort(self.pointers, pointer)
        self.attachments[pointer] = attachment

    def pointers_in(self, begin: int, end: int) -> list[int]:
        return self.pointers[bisect_left(self.pointers, begin) : bisect_left(self.pointers, end)]

    def contains(self, begin: int, size: int) -> bool:
        """An empty range matches from the base, so that a pointer finds a section of its target."""
        if size:
            return self.begin <= begin and begin + size <= self.end
        return min(self.begin, self.base) <= begin < max(self.end, self.base)


class Table:
    def __init__(self) -> None:
        self._begins: list[int] = []
        self._mappings: dict[int, Mapping] = {}

    def add(self, mapping: Mapping) -> None:
        insort(self._begins, mapping.begin)
        self._mappings[mapping.begin] = mapping

    def remove(self, mapping: Mapping) -> None:
        del self._begins[bisect_left(self._begins, mapping.begin)]
        del self._mappings[mapping.begin]

    def find(self, begin: int, size: int) -> Mapping | None:
        """The mapping that holds a range, or else the first that overlaps it."""
        index = bisect_right(self._begins, begin)
        for key in self._begins[max(index - 1, 0) : index + 1]:
            mapping = self._mappings[key]
            overlaps = size > 0 and mapping.begin < begin + size and begin < mapping.end
            if overlaps or mapping.contains(begin, size):
                return mapping
        return None

    def overlapping(self, begin: int, end: int) -> Iterator[Mapping]:
        first = max(bisect_right(self._begins, begin) - 1, 0)
        for key in self._begins[first : bisect_left(self._begins, end)]:
            if self._mappings[key].end > begin:
                yield self._mappings[key]
