"""Families of nested derived types with mappers, variables of them, and list items into those."""

from dataclasses import dataclass, field

from hypothesis import strategies as st

MOST_INTEGERS = 14
"""In one variable, to keep a case quick to compile."""


@dataclass(frozen=True)
class Component:
    name: str
    type: "Record | None"
    """`None` is `integer`."""
    attribute: str
    """"allocatable", "pointer" or nothing."""
    indices: range | None

    @property
    def declaration(self):
        type = f"type({self.type.name})" if self.type else "integer"
        shape = "(:)" if self.attribute else self.shape
        return (
            f"{type}, {self.attribute}".rstrip(", ")
            + f" :: {self.name}{(self.indices and shape) or ''}"
        )

    @property
    def shape(self):
        return f"({self.indices[0]}:{self.indices[-1]})" if self.indices else ""

    @property
    def integers(self):
        return len(self.indices or "1") * (self.type.integers if self.type else 1)


@dataclass(frozen=True)
class Record:
    name: str
    components: tuple[Component, ...]
    mappers: dict = field(default_factory=dict)
    """For "default" or a name: (map type, component name or "" for the whole, section or None)."""

    @property
    def integers(self):
        return sum(component.integers for component in self.components)

    @property
    def declaration(self):
        lines = [f"type {self.name}", *(c.declaration for c in self.components), "end type"]
        for name, items in self.mappers.items():
            maps = (
                f"map({type}: v{part and '%'}{part}{subscript(at)})" for type, part, at in items
            )
            prefix = "" if name == "default" else f"{name}: "
            lines.append(f"!$omp declare mapper({prefix}{self.name} :: v) {' '.join(maps)}")
        return lines


def subscript(section):
    if section and len(section) == 1 and section[0] % 2:
        return f"({section[0]})"
    return f"({section[0]}:{section[-1]})" if section else ""


@st.composite
def sections(draw, indices):
    """`None` for the whole."""
    if indices is None or draw(st.booleans()):
        return None
    first = draw(st.sampled_from(indices))
    return range(first, draw(st.integers(first, indices[-1])) + 1)


def subsets(values):
    return st.lists(st.sampled_from(values), min_size=1, max_size=3, unique_by=id)


@st.composite
def components(draw, name, records, room):
    type = draw(st.sampled_from([None, None, *(r for r in records if r.integers <= room)]))
    attribute = draw(st.sampled_from(("", "allocatable", "", "pointer")))
    most = min(3, room // (type.integers if type else 1))
    count, first = draw(st.integers(0, most)), draw(st.sampled_from((1, 1, 0, -2, 3)))
    return Component(name, type, attribute, range(first, first + count) or None)


@st.composite
def mappers(draw, parts):
    types = st.sampled_from(("tofrom", "tofrom", "to", "from", "alloc"))
    items = []
    if draw(st.booleans()):
        items, parts = [(draw(types), "", None)], [c for c in parts if c.attribute == "pointer"]
    for part in draw(subsets(parts)) if parts else ():
        items.append((draw(types), part.name, draw(sections(part.indices))))
    return tuple(items)


@st.composite
def families(draw):
    """Six types, each made of integers and the types before it."""
    records = []
    for number in range(6):
        parts, room = [], min(MOST_INTEGERS, 3 + 3 * number)
        for name in "abcd"[: draw(st.integers(2, 4))]:
            if room > 0:
                parts.append(draw(components(name, records, room)))
                room -= parts[-1].integers
        names = draw(st.sampled_from(((), (f"m{number}",), (), ("default",))))
        records.append(Record(f"t{number}", tuple(parts), {n: draw(mappers(parts)) for n in names}))
    return records


@dataclass(eq=False)
class Object:
    """A variable or a part of one, as it is at run time."""

    text: str
    declared: Component
    storage: str
    """Names the variable or the allocation that this lies in."""
    elements: dict = field(default_factory=dict)
    """By index, or under `None` for a scalar: a dict of components, or an integer's text."""

    @property
    def data_storage(self):
        return f"target of {self.text}" if self.declared.attribute else self.storage

    def walk(self):
        yield self
        for element in self.elements.values():
            if isinstance(element, dict):
                for part in element.values():
                    yield from part.walk()


@st.composite
def objects(draw, text, declared, storage):
    made = Object(text, declared, storage)
    is_component = "%" in text
    if declared.attribute == "allocatable" and is_component and draw(st.integers(0, 7)) == 7:
        return made  # It stays unallocated.
    for index in declared.indices or [None]:
        made.elements[index] = element = text if index is None else f"{text}({index})"
        if declared.type:
            made.elements[index] = {
                part.name: draw(objects(f"{element}%{part.name}", part, made.data_storage))
                for part in declared.type.components
            }
    return made


@dataclass(frozen=True)
class Item:
    """A list item of a clause."""

    object: Object
    section: range | None = None
    mapper: str | None = None
    through: tuple[Object, ...] = ()
    """The allocatables and pointers that lead to it."""

    @property
    def text(self):
        return self.object.text + subscript(self.section)


@st.composite
def items(draw, object, through=(), *, named_mappers):
    """Items that do not overlap, and name the same element of any array that they go through."""
    record = object.declared.type
    if not (record and object.elements) or draw(st.integers(0, 2)) == 0:
        section = draw(sections(object.declared.indices)) if object.elements else None
        names = [name for name in record.mappers if name != "default"] if record else []
        mapper = draw(st.sampled_from([*names, None])) if named_mappers else None
        found = [Item(object, section, mapper, through)]
        # A whole record does not bring what its pointers lead to, so those can be named too.
        if None in object.elements and record and not mapper and "default" not in record.mappers:
            through += (object,) if object.declared.attribute else ()
            for part in object.elements[None].values():
                if part.declared.attribute == "pointer" and draw(st.booleans()):
                    found += draw(items(part, through, named_mappers=named_mappers))
        return found
    through += (object,) if object.declared.attribute else ()
    parts = draw(st.sampled_from(list(object.elements.values())))
    chosen = draw(subsets(list(parts.values())))
    return [
        item for part in chosen for item in draw(items(part, through, named_mappers=named_mappers))
    ]
