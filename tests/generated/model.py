"""OpenMP 5.2's rules for the device data environment (5.8.3, 5.8.8, 13.9), one cell at a time.

A cell is an integer, or the descriptor of an allocatable or a pointer. The model knows nothing of
addresses, runtimes or xomp.
"""

from collections import Counter
from typing import NamedTuple

WAYS = {
    "to": {"to"},
    "from": {"from"},
    "tofrom": {"to", "from"},
    **dict.fromkeys(("alloc", "release", "delete"), frozenset()),
}


class Cell(NamedTuple):
    text: str
    storage: str
    kind: str = "integer"
    """Or "allocatable" or "pointer" for a descriptor, or "padding" for the rest of a record."""


def descriptor(object):
    return Cell(object.text, object.storage, object.declared.attribute)


def _cells(object, section, mapper, ways, *, is_named):
    """Each cell of an object, with the ways that it moves. A descriptor may be "attached"."""
    attribute = object.declared.attribute
    if attribute == "pointer" and not is_named:
        yield descriptor(object), ways
        return
    # A variable's own descriptor is not part of the device data environment.
    if attribute and "%" in object.text:
        yield descriptor(object), {"attached"}
    for index in section or object.elements:
        element = object.elements.get(index)
        if isinstance(element, str):
            yield Cell(element, object.data_storage), ways
        elif element:
            whole = (("tofrom", "", None),)
            for type, name, at in object.declared.type.mappers.get(mapper or "default", whole):
                if not name or len(section or object.elements) > 1:
                    yield Cell(f"{object.text}({index})", object.data_storage, "padding"), set()
                for part in [element[name]] if name else element.values():
                    yield from _cells(part, at, None, ways & WAYS[type], is_named=bool(name))


def effects(maps):
    """For the (map type, item) pairs of one construct: what happens to each cell."""
    found = {}
    for type, item in maps:
        cells = [*_cells(item.object, item.section, item.mapper, WAYS[type], is_named=True)]
        cells += [(descriptor(each), {"attached"}) for each in item.through if "%" in each.text]
        for cell, ways in cells:
            found.setdefault(cell, set()).update(ways)
    return found


class Environment:
    def __init__(self):
        self.host, self.device = {}, {}
        """The value of each cell; `None` or missing where it is undefined."""
        self.counts = Counter()
        self.attached = set()

    def is_mapped(self, storage):
        return any(cell.storage == storage for cell in +self.counts)

    def allows(self, cells):
        """A piece of storage cannot grow while some of it is mapped."""
        return all(self.counts[cell] or not self.is_mapped(cell.storage) for cell in cells)

    def _copy(self, cell, source, target):
        if cell not in self.attached:
            target[cell] = source.get(cell)

    def enter(self, cells, always=False):
        for cell, ways in cells.items():
            self.counts[cell] += 1
            if "attached" in ways:
                self.attached.add(cell)
            if "to" in ways and (always or self.counts[cell] == 1):
                self._copy(cell, self.host, self.device)

    def exit(self, cells, always=False, delete=False):
        for cell, ways in cells.items():
            self.counts[cell] = 0 if delete else self.counts[cell] - 1
            if "from" in ways and (always or self.counts[cell] == 0):
                self._copy(cell, self.device, self.host)
            if self.counts[cell] == 0:
                self.device.pop(cell, None)
                self.attached.discard(cell)

    def update(self, cells):
        for cell, ways in cells.items():
            if self.counts[cell] and "to" in ways:
                self._copy(cell, self.host, self.device)
            if self.counts[cell] and "from" in ways:
                self._copy(cell, self.device, self.host)
