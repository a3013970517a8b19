"""Which pieces of other units a unit's device code needs. This works on names alone."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from xomp.abi.names import link_name, type_description_name
from xomp.driver.cache import key_of
from xomp.driver.record import ANY_POINTED_TO, BINDING, Offers, Record

PROCEDURE = "()"
"""Ends the want of a procedure. Unlike a variable, that cannot do without an offer."""

Finder = Callable[[str], Iterable[Offers]]
"""From a want to the offers of other units that might meet it."""


@dataclass(frozen=True)
class Imports:
    modules: list[str]
    """The text of a module for each unit that gives something."""
    names: list[str]
    """The symbols whose offers were taken."""
    missing: list[str]
    """The procedures that nobody offers."""
    pointed_to: list[str]

    def digest(self, host_only: Sequence[str] = ()) -> str:
        return key_of(self.modules, self.pointed_to, sorted(host_only))


class _Search:
    def __init__(self, unit: Record, find: Finder) -> None:
        self.unit, self.find = unit, find
        self.taken: dict[int, dict[str, str]] = {}
        """The text of each piece, by its name and the identity of its offers."""
        self.names, self.missing, self.pointed_to = set[str](), set[str](), set[str]()

    def sources(self, want: str) -> list[Offers]:
        return [self.unit.offers, *self.find(want)]

    def take(self, offers: Offers, name: str) -> list[str]:
        """Takes a piece with all that it refers to, and gives what those want."""
        taken, pending, wants = self.taken.setdefault(id(offers), {}), [name], list[str]()
        while pending:
            if (name := pending.pop()) not in taken:
                piece = offers.pieces[name]
                taken[name] = piece.text
                pending += piece.refers
                wants += piece.wants
        return wants

    def meet(self, want: str) -> list[str]:
        """Gives the wants that follow from this one."""
        if want == ANY_POINTED_TO:
            self.pointed_to = {name for each in self.sources(want) for name in each.pointed_to}
            return [name + PROCEDURE for name in self.pointed_to]
        if BINDING in want:
            return self.meet_extensions(*want.split(BINDING))
        name = want.removesuffix(PROCEDURE)
        if name in self.unit.device_code:
            return []
        for offers in self.sources(name):
            if name in offers.pieces and offers.pieces[name].is_offered:
                self.names.add(name)
                return self.take(offers, name)
        if name != want:
            self.missing.add(name)
        return []

    def meet_extensions(self, ancestor: str, binding: str) -> list[str]:
        wants: list[str] = []
        for offers in self.sources(ancestor + BINDING):
            for name, extension in offers.extensions.items():
                if ancestor in extension.ancestors:
                    wants += self.take(offers, name)
                    if type_description_name(name) in offers.pieces:
                        self.take(offers, type_description_name(name))
                    if procedure := extension.bindings.get(binding):
                        wants.append(procedure + PROCEDURE)
        return wants


def find_imports(unit: Record, find: Finder) -> Imports:
    search, pending, seen = _Search(unit, find), list(unit.wants), set(unit.wants)
    while pending:
        new = set(search.meet(pending.pop())) - seen
        seen |= new
        pending += sorted(new)
    search.taken.pop(id(unit.offers), None)
    modules = (
        "\n".join(pieces[name] for name in sorted(pieces)) for pieces in search.taken.values()
    )
    names = (search.names, search.missing, search.pointed_to)
    return Imports(sorted(modules), *(sorted(map(link_name, each)) for each in names))
