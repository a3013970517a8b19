"""Sequences of kernels and data directives on a record, with what the model says they leave."""

import copy
import itertools

from hypothesis import reject
from hypothesis import strategies as st

from .cases import Case
from .model import Cell, Environment, descriptor, effects
from .records import MOST_INTEGERS, Component, Item, items, objects

PROCEDURES = """\
integer :: ticket
contains
! Prints an integer and whether it is present, then gives it a value that nothing else has had.
subroutine visit(v)
  use iso_c_binding
  use omp_lib
  integer, target :: v
  print *, v, omp_target_is_present(c_loc(v), 0)
  ticket = ticket + 1
  v = ticket
end
subroutine show(v)
  integer, value :: v
  print *, v
end""".splitlines()


def module_of(family):
    return [*(line for record in family for line in record.declaration), *PROCEDURES]


def _has_allocatables(record):
    inner = (part.type for part in record.components if part.type and not part.attribute)
    direct = any(part.attribute == "allocatable" for part in record.components)
    return direct or any(map(_has_allocatables, inner))


def _flang_can_launch(item):
    """Flang 22 crashes on `target map(x%a)` where `a` is a record with allocatables."""
    declared = item.object.declared
    is_inner_record = "%" in item.text and declared.type and not declared.attribute
    return not (is_inner_record and not declared.indices and _has_allocatables(declared.type))


def _flang_can_update(item):
    """It refuses to update a member of what an allocatable or pointer component holds."""
    return not any("%" in object.text for object in item.through)


class Script:
    """Writes a subroutine, and plays each line on the model."""

    def __init__(self, draw, root):
        self.draw, self.root, self.model = draw, root, Environment()
        self.lines, self.expected = [], []
        self.outermost = []
        """The items of the first construct, which any later one may name again."""
        self.tickets = itertools.count(1)
        self.integers = [
            Cell(element, object.data_storage)
            for object in root.walk()
            for element in object.elements.values()
            if isinstance(element, str)
        ]
        for object in root.walk():
            if object.declared.attribute and object.elements:
                self.lines.append(f"allocate({object.text}{object.declared.shape})")
                self.model.host[descriptor(object)] = "associated"

    def pick(self, *choices):
        return self.draw(st.sampled_from(choices))

    def visit(self):
        self.lines.append("call visit_all")
        for cell in self.integers:
            # An unmapped member may lie between two mapped ones.
            absent = None if self.model.is_mapped(cell.storage) else 0
            self.expected += [self.model.host.get(cell), 1 if self.model.counts[cell] else absent]
            self.model.host[cell] = next(self.tickets)

    def is_safe(self, *steps):
        """Whether the host's pointers come through these steps of the model defined."""
        model = copy.deepcopy(self.model)
        for step in steps:
            step(model)
        return all(value for cell, value in model.host.items() if cell.kind == "pointer")

    def maps(self, types, suits=lambda item: True, *, named_mappers=True):
        """Pairs of a map type and an item, such that a construct may have them here."""
        for attempt in range(4):
            chosen = self.draw(items(self.root, named_mappers=named_mappers))
            if attempt == 3 and named_mappers:
                chosen = self.outermost
            maps = [(self.pick(*types), item) for item in self.draw(st.permutations(chosen))]
            maps = [pair for pair in maps if suits(pair[1])]
            if maps and self.model.allows(effects(maps)):
                self.outermost = self.outermost or [item for _, item in maps]
                return maps
        return []

    def directive(self, name, maps, always=False):
        clauses = (
            f"map({'always, ' * always}{f'mapper({item.mapper}), ' if item.mapper else ''}"
            f"{type}: {item.text})"
            for type, item in maps
        )
        self.lines.append(" ".join([f"!$omp {name}", *clauses]))

    def leave(self, cells, always):
        """Ends a region, or else fails: pointers that were never sent must not come back."""
        if not self.is_safe(lambda model: model.exit(cells, always)):
            raise Undefined
        self.model.exit(cells, always)

    def kernel(self, depth):
        maps = self.maps(("tofrom", "to", "from", "alloc"), _flang_can_launch)
        always = self.pick(False, False, True)
        cells = effects(maps)
        if not (reachable := [cell for cell in cells if cell.kind == "integer"]):
            return
        is_implicit = maps == [("tofrom", Item(self.root))] and not always
        self.directive("target map(tofrom: seen)", [] if is_implicit else maps, always)
        self.model.enter(cells, always)
        touched = self.draw(st.permutations(reachable))[:3]
        for number, cell in enumerate(touched, 1):
            self.expected.append(self.model.device.get(cell))
            self.model.device[cell] = value = -len(self.lines)
            self.lines += [f"seen({number}) = {cell.text}", f"{cell.text} = {value}"]
        self.lines.append("!$omp end target")
        self.lines += [f"call show(seen({number + 1}))" for number in range(len(touched))]
        self.leave(cells, always)

    def update(self, depth):
        way = self.pick("to", "from")
        maps = self.maps([way], _flang_can_update, named_mappers=False)
        if maps and self.is_safe(lambda model: model.update(effects(maps))):
            self.lines.append(f"!$omp target update {way}({', '.join(i.text for _, i in maps)})")
            self.model.update(effects(maps))

    def region(self, depth):
        maps, always = self.maps(("tofrom", "to", "from", "alloc")), self.pick(False, False, True)
        if maps:
            self.directive("target data", maps, always)
            self.model.enter(effects(maps), always)
            self.steps(depth + 1)
            self.lines.append("!$omp end target data")
            self.leave(effects(maps), always)

    def enter_and_exit(self, depth):
        maps, always = self.maps(("to", "to", "alloc")), self.pick(False, False, True)
        if not maps:
            return
        # OpenMP does not say what deleting a part leaves of the record's other counts.
        may_delete = depth == 0 and any(item.object is self.root for _, item in maps)
        delete = may_delete and self.pick(False, True)
        for _ in range(1 + delete):
            self.directive("target enter data", maps, always)
            self.model.enter(effects(maps), always)
        self.steps(depth + 1)
        types = ["delete"] if delete else ["from", "from", "release"]
        maps = [(self.pick(*types), item) for _, item in maps]
        always = not delete and self.pick(False, False, True)
        self.directive("target exit data", maps, always)
        if delete:
            self.model.exit(effects(maps), delete=True)
        else:
            self.leave(effects(maps), always)

    def steps(self, depth):
        regions, moves = (self.enter_and_exit, self.region), (self.kernel, self.update)
        choices = (
            [(*regions, *regions, self.kernel)],
            [moves, (self.kernel,), (*regions, self.update)],
            [moves],
        )
        for kinds in self.draw(st.permutations(choices[depth])):
            self.visit()
            self.pick(*kinds)(depth)
        self.visit()


class Undefined(Exception):
    """The drawn program would make a pointer on the host undefined."""


@st.composite
def map_cases(draw, family):
    record = draw(st.sampled_from(family[::-1]))
    attribute = draw(st.sampled_from(("", "", "allocatable", "pointer")))
    is_array = 2 * record.integers <= MOST_INTEGERS and draw(st.booleans())
    declared = Component("x", record, attribute, range(1, 3) if is_array else None)
    script = Script(draw, draw(objects("x", declared, "x")))
    try:
        script.steps(0)
    except Undefined:
        reject()
    visits = (f"call visit({cell.text})" for cell in script.integers)
    body = (
        *(declared.declaration, "integer :: seen(3)", "ticket = 0", *script.lines),
        *("contains", "subroutine visit_all", *visits, "end subroutine"),
    )
    return Case(body, tuple(script.expected))
