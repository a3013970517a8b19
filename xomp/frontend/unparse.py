"""Writes the tree as a source file in which everything stands at the user's own line."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from xomp.dialects.place import Place
from xomp.frontend.statements import join_lines, spell
from xomp.frontend.tree import Block, Clause, Directive, Foreign, Node, Statement
from xomp.frontend.vocabulary import Association

_SENTINEL = "!$omp"
_Piece = tuple[Place, list[str]]


@dataclass
class Writer:
    fixed: bool
    substitute: Callable[[Node], Sequence[Node] | None] = lambda node: None
    """Gives what to write in place of a node, if not that node."""
    written: dict[Place, Directive] = field(default_factory=dict[Place, Directive])
    """Each directive by the place that Flang will give its ops. No two have the same."""

    def text_of(self, root: Node) -> str:
        return join_lines(self._pieces(root))

    def _pieces(self, root: Node) -> Iterator[_Piece]:
        pending: list[Node | list[_Piece]] = [root]
        while pending:
            node = pending.pop()
            if isinstance(node, list):
                yield from node
            elif (others := self.substitute(node)) is not None:
                pending += reversed(others)
            elif isinstance(node, Statement):
                yield self._statement(node)
            elif isinstance(node, Foreign):
                yield node.place, node.spelling
            else:
                opening, closing = self._around(node)
                pending += [closing, *reversed(node.body), opening]

    def _statement(self, node: Statement) -> _Piece:
        column = min(node.place.column, 40)
        return node.place, node.spelling or spell(node.label, node.text, column, self.fixed)

    def _around(self, node: Node) -> tuple[list[_Piece], list[_Piece]]:
        if isinstance(node, Directive):
            return self._directive(node)
        if isinstance(node, Block):
            head, tail = ([self._statement(s)] if s else [] for s in (node.head, node.tail))
            return head, tail
        return [], []

    def _directive(self, node: Directive) -> tuple[list[_Piece], list[_Piece]]:
        is_as_read = node.spelling and node.as_read == str(node)
        if is_as_read and (node.place not in self.written or not node.name):
            self.written[node.place] = node
            end = [(node.end.place, node.end.spelling)] if node.end else []
            return [(node.place, node.spelling)], end
        place = node.place._replace(column=min(max(node.place.column, 7), 40))
        while place in self.written:
            place = place._replace(column=place.column + 1)
        self.written[place] = node
        # Before OpenMP 5.2, Fortran has these on the end directive.
        is_late = node.name.split()[:1] in (["do"], ["sections"], ["single"], ["workshare"])
        late = node.named("nowait", "copyprivate") if is_late and not node.is_end else []
        early = [clause for clause in node.clauses if clause not in late]
        head = Directive(place, node.name, node.argument, is_end=node.is_end)
        opening = [(place, self._lines(str(head), early, place))]
        if node.association is not Association.BLOCK and not node.end and not late:
            return opening, []
        argument = node.argument if node.name == "critical" else None
        end = Directive(place, node.name.removeprefix("begin "), argument, late, is_end=True)
        end_place = node.end.place if node.end else place
        return opening, [(end_place, spell(_SENTINEL, str(end), 0, self.fixed))]

    def _lines(self, head: str, clauses: list[Clause], place: Place) -> list[str]:
        """Each clause stays on its line, which is where Flang will say that its maps are."""
        rows = {place.line: (place.column, head)}
        for clause in clauses:
            line = max(rows)
            if clause.place and clause.place.path == place.path and clause.place.line > line:
                rows[clause.place.line] = clause.place.column, str(clause)
            else:
                rows[line] = rows[line][0], f"{rows[line][1]} {clause}"
        lines: list[str] = []
        for line, (column, text) in rows.items():
            if lines and not self.fixed:
                lines[-1] += " &"
            sentinel = f"{_SENTINEL}&" if lines else _SENTINEL
            lines += [""] * (line - place.line - len(lines))
            lines += spell(sentinel, text, max(column, 8) if lines else column, self.fixed)
        return lines
