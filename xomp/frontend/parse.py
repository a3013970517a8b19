"""Builds the tree from logical lines. What makes no sense stays flat, for Flang to complain of."""

import re
from collections.abc import Callable, Iterable

from xomp.dialects.place import Place
from xomp.frontend.statements import Kind, Line, split_label
from xomp.frontend.text import masked
from xomp.frontend.tree import (
    Block,
    Clause,
    Directive,
    Foreign,
    Interface,
    Loop,
    Node,
    Statement,
    Unit,
)
from xomp.frontend.vocabulary import LEAVES, Association

_NAMES = {name.replace(" ", ""): name for name in LEAVES}
_SPELLINGS = (name.replace(" ", r"[\s_]*") for name in sorted(LEAVES, key=len, reverse=True))
_DIRECTIVE = re.compile(rf"\s*(end\s*)?({'|'.join(_SPELLINGS)})(?:\s*\((_*)\))?", re.I)
_CLAUSE = re.compile(r"[\s,]*([a-z]\w*)(?:\s*\((_*)\))?", re.I)

_TYPE = (
    r"(?:integer|real|logical|complex|character|double(?:precision|complex)|type|class|byte)"
    r"(?:\*\d+|\*?\(\))?"
)
_PROCEDURE = re.compile(
    rf"(?:(?:non_)?recursive|(?:im)?pure|simple|elemental|module|{_TYPE})*?"
    r"(subroutine|function(?=[\w$]+(?:\*\d+)?\())([a-z][\w$]*)(?:\*\d+)?(?:\(\)[\w()]*)?"
)
_OUTER_UNIT = re.compile(r"(program|module|submodule|blockdata)(?:\(\))?([\w$]*)")
_MODULE_PROCEDURE = re.compile(r"module(procedure)([\w$]+)")
_DO = re.compile(r"(?:\w+:)?do(\d*),?(?:[\w$]+=.*,.*|while\(\)|concurrent\(\)[\w()]*)?")
_OPENERS: dict[type[Block], re.Pattern[str]] = {
    Loop: _DO,
    Block: re.compile(r"(?:\w+:)?block"),
    Interface: re.compile(r"(?:abstract)?interface[\w$]*(?:\(\))?"),
}
_CLOSERS: dict[type[Node], re.Pattern[str]] = {
    Loop: re.compile(r"enddo\w*"),
    Block: re.compile(r"endblock\w*"),
    Interface: re.compile(r"endinterface[\w$]*(?:\(\))?"),
    Unit: re.compile(
        r"end(?:(?:program|(?:sub)?module|subroutine|function|procedure|blockdata)[\w$]*)?"
    ),
}


def parse_directive(text: str, place_at: Callable[[int], Place]) -> Directive:
    """`text` follows the sentinel. `place_at` gives the place of an offset in it."""
    outline = masked(text)

    def inside(match: re.Match[str], group: int) -> str | None:
        return None if match[group] is None else text[match.start(group) : match.end(group)].strip()

    unknown = Directive(place_at(len(text) - len(text.lstrip())), "", text.strip())
    if not (head := _DIRECTIVE.match(outline)):
        return unknown
    name = _NAMES[re.sub(r"[\s_]", "", head[2].lower())]
    directive = Directive(unknown.place, name, inside(head, 3), is_end=bool(head[1]))
    position = head.end()
    while clause := _CLAUSE.match(outline, position):
        place = place_at(clause.start(1))
        directive.clauses.append(Clause(clause[1].lower(), inside(clause, 2), place))
        position = clause.end()
    return unknown if outline[position:].strip() else directive


def node_of(line: Line) -> Node:
    if line.kind is Kind.OTHER:
        return Foreign(line.place, line.spelling)
    if line.kind is Kind.FORTRAN:
        label, text = split_label(line.text)
        return Statement(line.place, text, label, line.spelling)
    directive = parse_directive(line.text, line.place_at)
    directive.spelling, directive.as_read = line.spelling, str(directive)
    return directive


def nest(flat: Iterable[Node], is_file: bool = False) -> list[Node]:
    """Gathers statements into loops, BLOCKs and units, and those under their directives."""
    top = Node(Place("", 0, 0))
    stack = [top]
    with_procedures: set[Node] = set()

    def enter(block: Block) -> None:
        stack[-1].body.append(block)
        stack.append(block)

    def leave() -> None:
        block = stack.pop()
        block.adopt(_associate(block.body))

    for node in flat:
        outer = stack[-1]
        if is_file and outer is top and not isinstance(node, Foreign):
            unit = _unit(node, _OUTER_UNIT, _PROCEDURE)
            enter(unit or Unit(node.place, None))
            if unit:
                continue
            outer = stack[-1]
        if not isinstance(node, Statement):
            outer.body.append(node)
        elif block := _block(node, outer, outer in with_procedures):
            enter(block)
        elif isinstance(outer, Block) and _CLOSERS[type(outer)].fullmatch(node.outline):
            outer.tail = node
            leave()
        else:
            outer.body.append(node)
            if node.outline == "contains":
                with_procedures.add(outer)
            elif node.outline.startswith("endtype"):
                with_procedures.discard(outer)
        while isinstance(node, Statement) and node.label and node.label == end_label(stack[-1]):
            leave()
    while len(stack) > 1:
        leave()
    return _associate(top.body)


def _block(head: Statement, outer: Node, is_after_contains: bool) -> Block | None:
    """What a statement opens."""
    if is_after_contains:
        return _unit(head, _MODULE_PROCEDURE, _PROCEDURE)
    if isinstance(outer, Interface):
        return _unit(head, _PROCEDURE)
    kinds = (kind for kind, opener in _OPENERS.items() if opener.fullmatch(head.outline))
    return next((kind(head.place, head) for kind in kinds), None)


def _unit(node: Node, *heads: re.Pattern[str]) -> Unit | None:
    if isinstance(node, Statement):
        for head in heads:
            if match := head.fullmatch(node.outline):
                return Unit(node.place, node, kind=match[1], name=match[2])
    return None


def end_label(node: Node) -> str:
    """The label that a DO statement names, if it does."""
    head = _DO.fullmatch(node.head.outline) if isinstance(node, Loop) and node.head else None
    return head[1].lstrip("0") if head else ""


def _is_open(node: Node) -> bool:
    """Whether this is a directive that has yet to find what it applies to."""
    if not isinstance(node, Directive) or node.body or node.end:
        return False
    return node.association not in (Association.NONE, Association.DECLARATION)


def _associate(nodes: list[Node]) -> list[Node]:
    done: list[Node] = []
    for node in nodes:
        start = _start_of(node, done) if isinstance(node, Directive) and node.is_end else None
        if start is None:
            done.append(node)
            continue
        directive = done[start]
        assert isinstance(directive, Directive)
        assert isinstance(node, Directive)
        directive.adopt(_without_ends(done[start + 1 :]))
        is_as_read = directive.as_read == str(directive)
        directive.end, directive.clauses = node, directive.clauses + node.clauses
        directive.as_read = str(directive) if is_as_read else ""
        del done[start + 1 :]
    return _without_ends(done)


def _start_of(end: Directive, before: list[Node]) -> int | None:
    """The position of the directive that an end directive closes."""
    name = "begin metadirective" if end.name == "metadirective" else end.name
    fallback = None
    for position in reversed(range(len(before))):
        node = before[position]
        if isinstance(node, Directive) and node.name == name and _is_open(node):
            # A directive before a BLOCK needs no end, so the end may be an outer one's.
            if len(before) - position <= 2 or type(before[position + 1]) is not Block:
                return position
            fallback = position if fallback is None else fallback
    return fallback


def _without_ends(nodes: list[Node]) -> list[Node]:
    """Gives the directives that have no end directive the one construct or statement after them."""
    rest: list[Node] = []
    for node in reversed(nodes):
        if isinstance(node, Directive) and _is_open(node):
            node.adopt([rest.pop() for _ in range(_extent(node, rest[::-1]))])
        rest.append(node)
    return rest[::-1]


def _extent(directive: Directive, after: list[Node]) -> int:
    skipped = next((n for n, node in enumerate(after) if not isinstance(node, Foreign)), None)
    if skipped is None:
        return 0
    first = after[skipped]
    match directive.association, first:
        case Association.LOOP, Loop() | Directive():
            return skipped + 1
        case Association.BLOCK, Block() if type(first) is Block:
            return skipped + 1
        case Association.STATEMENT, Statement() if first.outline == "if()then":
            outlines = [node.outline if isinstance(node, Statement) else "" for node in after]
            return outlines.index("endif") + 1 if "endif" in outlines else 0
        case Association.STATEMENT, Statement():
            return skipped + 1
        case _:
            return 0
