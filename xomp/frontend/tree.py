"""The source as a tree: program units, loops and BLOCKs, OpenMP constructs, and flat statements."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

from xomp.dialects.place import Place
from xomp.frontend.text import base_name, masked, split, squeezed
from xomp.frontend.vocabulary import LEAVES, LIST_FIRST, Association, association_of

_Node = TypeVar("_Node", bound="Node")


@dataclass(eq=False)
class Node:
    place: Place
    body: list[Node] = field(default_factory=list["Node"], kw_only=True)
    parent: Node | None = field(default=None, kw_only=True, repr=False)
    site: int | None = field(default=None, kw_only=True)
    """Numbers the places whose symbols can be looked up. New code takes the site it replaces."""

    def walk(self) -> Iterator[Node]:
        """This node and all below it, in source order."""
        pending: list[Node] = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.body)

    def find(self, kind: type[_Node]) -> list[_Node]:
        return [node for node in self.walk() if isinstance(node, kind)]

    def ancestors(self) -> Iterator[Node]:
        node = self
        while node := node.parent:
            yield node

    def constructs_around(self) -> list[Directive]:
        """Innermost first."""
        return [node for node in self.ancestors() if isinstance(node, Directive)]

    @property
    def unit(self) -> Unit:
        return next(node for node in self.ancestors() if isinstance(node, Unit))

    def adopt(self, nodes: Iterable[Node]) -> None:
        self.body = list(nodes)
        for node in self.body:
            node.parent = self

    def statements(self) -> Iterator[Statement]:
        """The Fortran statements in here, with the heads of its loops and BLOCKs."""
        for node in self.walk():
            if statement := node.head if isinstance(node, Block) else node:
                yield from [statement] if isinstance(statement, Statement) else ()


@dataclass(eq=False)
class Statement(Node):
    text: str
    label: str = ""
    spelling: list[str] = field(default_factory=list[str])
    """The lines as the user wrote them, if they still stand."""

    @cached_property
    def outline(self) -> str:
        """Squeezed, and with empty brackets: `DO 10 I = 1, F(N)` gives `do10i=1,f()`."""
        return re.sub(r"\(_+\)", "()", masked(squeezed(self.text)))

    def rewrite(self, text: str) -> None:
        self.text, self.spelling = text, []
        vars(self).pop("outline", None)


@dataclass(eq=False)
class Foreign(Node):
    """A directive of another compiler."""

    spelling: list[str]


@dataclass(eq=False)
class Block(Node):
    """A BLOCK construct, and the base of all that Fortran itself nests."""

    head: Statement | None
    tail: Statement | None = None


class Interface(Block):
    pass


@dataclass(eq=False)
class Unit(Block):
    """A program, module or procedure. A main program may have no head."""

    kind: str = "program"
    name: str = ""


class Control(NamedTuple):
    """What a counted DO statement says."""

    variable: str
    first: str
    last: str
    step: str = "1"


class Loop(Block):
    """A DO loop. One that ends at a labelled statement has that in its body, and no tail."""

    @property
    def control(self) -> Control | None:
        assert self.head is not None
        if not (start := re.match(r"(?:\w+:)?do\d*,?([\w$]+)=", self.head.outline)):
            return None
        return Control(start[1], *split(split(self.head.text, "=")[1]))


@dataclass(frozen=True)
class Clause:
    name: str
    argument: str | None = None
    """What is between its brackets."""
    place: Place | None = field(default=None, compare=False)

    def __str__(self) -> str:
        return self.name if self.argument is None else f"{self.name}({self.argument})"

    def _halves(self) -> tuple[str, str]:
        """The modifiers and the list."""
        text = self.argument or ""
        colon = masked(text).rfind(":")
        if colon < 0:
            return "", text
        before, after = text[:colon], text[colon + 1 :]
        return (after, before) if self.name in LIST_FIRST else (before, after)

    @property
    def modifiers(self) -> list[str]:
        """Squeezed: `map(Always, to: a)` has `always` and `to`."""
        return [squeezed(modifier) for modifier in split(self._halves()[0])]

    @property
    def items(self) -> list[str]:
        return split(self._halves()[1])

    def having(
        self, items: Iterable[str] | None = None, modifiers: Iterable[str] | None = None
    ) -> Clause:
        """The same clause with other items or other modifiers."""
        halves = [
            self._halves()[0].strip() if modifiers is None else ", ".join(modifiers),
            ", ".join(self.items if items is None else items),
        ]
        if not halves[1]:
            return replace(self, argument="")
        if self.name in LIST_FIRST:
            halves.reverse()
        return replace(self, argument=": ".join(filter(None, halves)))


class Mark(NamedTuple):
    """What the source says and Flang's IR will not. It becomes the attribute `xomp.NAME`."""

    op: str
    """The name of the directive's op that gets it."""
    name: str
    values: tuple[str, ...] = ()


@dataclass(eq=False)
class Directive(Node):
    """An OpenMP directive and what it applies to. It has the clauses of its end directive too."""

    name: str
    """In lower case, with single blanks. Empty if it is not known, and then so are the clauses."""
    argument: str | None = None
    """What is in brackets right after the name, as in `critical(name)`."""
    clauses: list[Clause] = field(default_factory=list[Clause])
    is_end: bool = False
    end: Directive | None = None
    marks: list[Mark] = field(default_factory=list[Mark])
    spelling: list[str] = field(default_factory=list[str])
    as_read: str = ""
    """What `str` gave while `spelling` was true."""

    def __str__(self) -> str:
        name = self.name if self.argument is None else f"{self.name}({self.argument})"
        return " ".join(["end"] * self.is_end + [name, *map(str, self.clauses)])

    @property
    def leaves(self) -> tuple[str, ...]:
        return LEAVES.get(self.name, ())

    @property
    def association(self) -> Association:
        if self.is_end or (self.name == "ordered" and self.named("depend", "doacross")):
            return Association.NONE
        return association_of(self.name)

    def named(self, *names: str) -> list[Clause]:
        return [clause for clause in self.clauses if clause.name in names]

    def value_of(self, name: str) -> str | None:
        """The argument of a clause that a directive has at most once."""
        return next((clause.argument for clause in self.named(name)), None)

    def variables(self, *names: str) -> list[str]:
        """The variables that these clauses list, whole or in part."""
        return [base_name(item) for clause in self.named(*names) for item in clause.items]

    def add(self, name: str, *items: str) -> None:
        """Adds a clause with a list, unless that is empty."""
        if items:
            self.clauses.append(Clause(name, ", ".join(items)))

    def drop(self, *names: str) -> list[Clause]:
        dropped = self.named(*names)
        self.clauses = [clause for clause in self.clauses if clause.name not in names]
        return dropped

    def swap(self, old: Clause, *new: Clause) -> None:
        """Replaces a clause. A new one that has lost all its items is left out."""
        position = next(n for n, clause in enumerate(self.clauses) if clause is old)
        self.clauses[position : position + 1] = [c for c in new if c.argument is None or c.items]

    def mark(self, op: str, name: str, *values: str) -> None:
        self.marks.append(Mark(op, name, values))

    def loops(self) -> list[Loop]:
        """The loops that are nested perfectly under this directive, outermost first."""
        nest: list[Loop] = []
        node: Node = self
        while len(inner := [each for each in node.body if not _is_filler(each)]) == 1:
            if not isinstance(node := inner[0], Loop):
                break
            nest.append(node)
        return nest

    def collapsed_loops(self) -> list[Loop]:
        """Those that it applies to: the whole nest, if `collapse` is not a plain number."""
        depth = self.value_of("collapse") or "1"
        return self.loops()[: int(depth) if depth.isdigit() else None]


def _is_filler(node: Node) -> bool:
    return isinstance(node, Foreign) or (isinstance(node, Statement) and node.outline == "continue")
