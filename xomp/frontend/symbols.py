"""What names mean at a place in the source, from the symbol table that Flang prints."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from xomp.frontend.text import masked, split, squeezed

SITE_PREFIX = "xomp_site_"
"""A variable that is declared only to find its scope in the table."""

_SCOPE = re.compile(r"( *)(\w+) scope: ?([^\s=]*)(?: |$)")
_SYMBOL = re.compile(r"( *)([^\s,:]*)((?:, [\w()]+)*)(?: \(([\w, ]+)\))?[^:]*: (\w+)(.*)")
_FIELD = re.compile(r" (type|shape|init|bindName|components|expr|result|procs): ?")


@dataclass(eq=False)
class Symbol:
    name: str
    scope: Scope = field(repr=False)
    kind: str
    """Flang's class of symbol: `ObjectEntity`, `Subprogram`, `DerivedType`, `AssocEntity`..."""
    attributes: frozenset[str]
    """Fortran's, such as `ALLOCATABLE`, and Flang's flags, such as `InCommonBlock`."""
    details: str

    def detail(self, name: str) -> str:
        marks = list(_FIELD.finditer(masked(self.details)))
        for mark, end in zip(marks, [*(m.start() for m in marks[1:]), None], strict=False):
            if mark[1] == name:
                return self.details[mark.end() : end].strip()
        return ""

    @property
    def type(self) -> str:
        """As `REAL(8)`, `CHARACTER(5_4,1)` or `TYPE(name)`."""
        return self.detail("type")

    @property
    def shape(self) -> list[str]:
        return split(self.detail("shape"))

    @property
    def is_variable(self) -> bool:
        return self.kind in ("ObjectEntity", "AssocEntity") and "PARAMETER" not in self.attributes

    @property
    def is_dummy(self) -> bool:
        return self.details.startswith(" dummy")

    @property
    def has_descriptor(self) -> bool:
        return bool({"ALLOCATABLE", "POINTER"} & self.attributes)

    @property
    def derived_type(self) -> Scope | None:
        """The scope that holds the components of this variable's type."""
        name = re.match(r"(?:TYPE|CLASS)\(([\w$]+)", self.type)
        return self.scope.derived_type(name[1]) if name else None


@dataclass(eq=False)
class Scope:
    kind: str
    name: str
    parent: Scope | None = field(repr=False)
    symbols: dict[str, Symbol] = field(default_factory=dict[str, Symbol], repr=False)
    """Common blocks are here as `/name/`."""
    children: list[Scope] = field(default_factory=list["Scope"], repr=False)

    def outwards(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def walk(self) -> Iterator[Scope]:
        yield self
        for child in self.children:
            yield from child.walk()

    def module(self, name: str) -> Scope | None:
        *_, root = self.outwards()
        return next((s for s in root.walk() if (s.kind, s.name) == ("Module", name)), None)

    def lookup(self, name: str) -> Symbol | None:
        """The symbol that a name stands for, through host and use association."""
        for scope in self.outwards():
            symbol = scope.symbols.get(name.lower())
            if symbol is None or (symbol.kind == "HostAssoc" and scope.parent):
                continue
            if symbol.kind != "Use":
                return symbol
            _, original, _, module = symbol.details.split()[:4]
            home = self.module(module)
            return home.lookup(original) if home else None
        return None

    def derived_type(self, name: str) -> Scope | None:
        symbol = self.lookup(name)
        # Flang may print a type under a name that only another scope has for it.
        *_, root = self.outwards()
        homes = symbol.scope.children if symbol and symbol.kind == "DerivedType" else root.walk()
        name = symbol.name if symbol else name
        return next((s for s in homes if (s.kind, s.name) == ("DerivedType", name)), None)

    def components(self) -> Iterator[Symbol]:
        """Those of a derived type, with the ones that it inherits."""
        for symbol in self.symbols.values():
            if "ParentComp" in symbol.attributes and (base := symbol.derived_type):
                yield from base.components()
            elif symbol.kind in ("ObjectEntity", "ProcEntity"):
                yield symbol

    def parts_of(self, designator: str) -> list[Symbol]:
        """The symbols of `x%a(i)%b`, from `x` on, as far as they are known."""
        first, *names = (squeezed(part).partition("(")[0] for part in split(designator, "%"))
        parts = [symbol] if (symbol := self.lookup(first)) else []
        for name in names:
            type = parts[-1].derived_type if parts else None
            inside = (*type.symbols.values(), *type.components()) if type else ()
            if not (part := next((each for each in inside if each.name == name), None)):
                break
            parts.append(part)
        return parts

    def common_block(self, name: str) -> list[str]:
        """The members of `/name/`."""
        symbol = self.lookup(name)
        return symbol.details.rpartition(":")[2].split() if symbol else []


def read_sites(table: str) -> dict[int, Scope]:
    """The scope of each site that the printed table has."""
    sites: dict[int, Scope] = {}
    open_scopes: list[Scope] = []
    for line in table.split("\n"):
        if head := _SCOPE.match(line):
            del open_scopes[len(head[1]) // 2 :]
            scope = Scope(head[2], head[3], open_scopes[-1] if open_scopes else None)
            if scope.parent:
                scope.parent.children.append(scope)
            open_scopes.append(scope)
        elif open_scopes and (row := _SYMBOL.match(line)):
            _, name, attributes, flags, kind, details = row.groups("")
            scope = open_scopes[-1]
            if kind == "CommonBlockDetails":
                name = f"/{name}/"
            elif name.startswith(SITE_PREFIX) and kind == "ObjectEntity":
                sites[int(name.removeprefix(SITE_PREFIX))] = scope
            words = frozenset(filter(None, f"{attributes}, {flags}".split(", ")))
            scope.symbols[name] = Symbol(name, scope, kind, words, details)
    return sites
