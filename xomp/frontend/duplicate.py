"""Copies of code that can stand in the same program unit as the original."""

import re
from copy import copy

from xomp.frontend.edit import give_end_do
from xomp.frontend.source import Source
from xomp.frontend.text import masked
from xomp.frontend.tree import Block, Directive, Loop, Node, Statement

_CONSTRUCT_NAME = re.compile(r"([a-z][\w$]*):(?!:)")
_NAMES_A_CONSTRUCT = re.compile(
    r"(?:if\(\))?(?:cycle|exit)|else(?:if\(\)then|where(?:\(\))?)?|(?:case|rank|class)default"
    r"|end(?:do|if|select|block|associate|where|forall|critical)|(?:case|rank|typeis|classis)\(\)"
)
_JUMP = re.compile(r"(?:if\(\))?goto\d+|(?:if\(\))+\d+,\d+,\d+")
_LABEL_USES = re.compile(
    r"""'[^']*'|"[^"]*"|((?:\b(?:err|end|eor)\s*=|[(,]\s*\*)\s*\d+|go\s*to\s*\([\d\s,]+\))""", re.I
)
_LAST_LABEL = 99999


def copies(node: Node, count: int, source: Source) -> list[dict[Node, Node]]:
    """Copies to put in a node's place. Each maps the node and all below it to their new ones."""
    for loop in node.find(Loop) if count > 1 else ():
        give_end_do(loop)
    taken = {statement.label for statement in _with_ends(node.unit)}
    free = (str(n) for n in range(_LAST_LABEL, 0, -1) if str(n) not in taken)
    made: list[dict[Node, Node]] = [{} for _ in range(count)]
    for position, twins in enumerate(made):
        statements = _with_ends(_copy(node, twins))
        if position == 0:
            continue
        # The first copy's FORMAT statements serve them all.
        for statement in statements:
            if statement.outline == "format()":
                statement.label = ""
                statement.rewrite("continue")
        labels = {each.label: next(free) for each in statements if each.label}
        starts = (_CONSTRUCT_NAME.match(each.outline) for each in statements)
        names = {start[1]: source.fresh_name("construct") for start in starts if start}
        for statement in statements:
            _relabel(statement, labels)
            _rename(statement, names)
    return made


def _copy(node: Node, twins: dict[Node, Node]) -> Node:
    twin = twins[node] = copy(node)
    if isinstance(twin, Block):
        twin.head, twin.tail = copy(twin.head), copy(twin.tail)
    if isinstance(twin, Directive):
        twin.clauses, twin.marks = list(twin.clauses), list(twin.marks)
    twin.parent = None
    twin.adopt([_copy(each, twins) for each in node.body])
    return twin


def _with_ends(node: Node) -> list[Statement]:
    return [*node.statements(), *(block.tail for block in node.find(Block) if block.tail)]


def _relabel(statement: Statement, labels: dict[str, str]) -> None:
    def renumbered(text: str) -> str:
        return re.sub(r"\d+", lambda number: labels.get(str(int(number[0])), number[0]), text)

    text = _LABEL_USES.sub(lambda use: renumbered(use[1]) if use[1] else use[0], statement.text)
    if _JUMP.fullmatch(statement.outline):
        start = masked(text).rfind(")") + 1
        text = text[:start] + renumbered(text[start:])
    if text != statement.text or statement.label:
        statement.label = labels.get(statement.label, "")
        statement.rewrite(text)


def _rename(statement: Statement, names: dict[str, str]) -> None:
    if start := _CONSTRUCT_NAME.match(statement.outline):
        statement.rewrite(f"{names[start[1]]}:{statement.text.partition(':')[2]}")
    for old, new in names.items():
        rest = statement.outline.removesuffix(old)
        if rest != statement.outline and _NAMES_A_CONSTRUCT.fullmatch(rest):
            spaced = r"\s*".join(map(re.escape, old))
            statement.rewrite(re.sub(rf"(?i){spaced}\s*$", f" {new}", statement.text))
            return
