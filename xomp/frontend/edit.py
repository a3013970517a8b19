"""Changing the tree. New code is given as text, with existing nodes standing between its lines."""

import re
from collections.abc import Iterable, Iterator

from xomp.dialects.place import Place
from xomp.frontend.parse import end_label, nest, node_of
from xomp.frontend.statements import read_lines
from xomp.frontend.text import renamed
from xomp.frontend.tree import Block, Clause, Directive, Loop, Node, Statement

Code = str | Node | Iterable["Code"]
"""Free-form lines, nodes, or any sequence of these."""


def _flatten(code: Code, place: Place) -> Iterator[Node]:
    if isinstance(code, Node):
        yield code
    elif isinstance(code, str):
        for line in read_lines(code, place.path, fixed=False):
            line.spelling = []
            node = node_of(line)
            node.place = place
            if isinstance(node, Directive):
                node.clauses = [type(c)(c.name, c.argument) for c in node.clauses]
            yield node
    else:
        for part in code:
            yield from _flatten(part, place)


def build(origin: Node, *code: Code) -> list[Node]:
    """Nodes for new code, which has the place of `origin` and sees its symbols."""
    flat = list(_flatten(code, origin.place))
    for node in flat:
        if isinstance(node, Directive) and node.site is None:
            node.site = origin.site
    return nest(flat)


def replace(node: Node, *code: Code) -> list[Node]:
    """Puts code in the place of a node, and gives its outermost nodes. It may hold that node."""
    parent = node.parent
    assert parent is not None
    siblings, position = parent.body, parent.body.index(node)
    node.parent = None
    new = build(node, *code)
    if isinstance(node, Statement) and node.label and new[:1] != [node]:
        # A jump to the label must run all of the new code, and a loop that ends there too.
        if isinstance(parent, Loop) and end_label(parent) == node.label:
            give_end_do(parent)
        new.insert(0, Statement(node.place, "continue", node.label))
        node.label, node.spelling = "", []
    parent.adopt([*siblings[:position], *new, *siblings[position + 1 :]])
    return new


def dissolve(node: Node) -> None:
    """Removes a directive, and leaves what it applied to."""
    replace(node, node.body)


def set_body(node: Node, *code: Code) -> None:
    """Gives a construct or loop another body, which may hold the old one."""
    if isinstance(node, Loop):
        give_end_do(node)
    body = build(node, *code)
    if isinstance(node, Directive) and len(body) > 1 and type(body[0]) is Block:
        # A construct that starts with a BLOCK ends with it.
        body = [*build(node, "continue"), *body]
    node.adopt(body)


def rename(root: Node, names: dict[str, str]) -> None:
    """Puts other names for some in the statements and clauses under a node."""
    for statement in root.statements() if names else ():
        if (text := renamed(statement.text, names)) != statement.text:
            statement.rewrite(text)
    for directive in root.find(Directive) if names else ():
        directive.argument = directive.argument and renamed(directive.argument, names)
        directive.clauses = [
            Clause(clause.name, clause.argument and renamed(clause.argument, names), clause.place)
            for clause in directive.clauses
        ]


def give_end_do(loop: Loop) -> None:
    """Makes a loop that ends at a label end at END DO, and the loops that share the label too."""
    label = end_label(loop)
    for each in (*loop.walk(), *loop.ancestors()) if label else ():
        if isinstance(each, Loop) and each.head and end_label(each) == label:
            each.head.rewrite(re.sub(r"(?i)d\s*o\s*\d[\s\d]*,?", "do ", each.head.text, count=1))
            each.tail = each.tail or Statement(each.place, "end do")


def declare(unit: Block, *code: Code) -> None:
    """Adds declarations to a program unit or BLOCK, as early as Fortran allows them."""
    unit.adopt([*unit.body[: (n := declarations_start(unit))], *build(unit, code), *unit.body[n:]])


def declarations_start(unit: Block) -> int:
    """The position after the USE, IMPORT and IMPLICIT statements."""
    early = re.compile(r"(?:use|import|implicit)(?!.*=(?!>))(?![\w%()]*=>).*")
    positions = (
        position + 1
        for position, node in enumerate(unit.body)
        if isinstance(node, Statement) and early.fullmatch(node.outline)
    )
    return max(positions, default=0)


def marker_call(name: str, *arguments: str) -> str:
    """A call that carries values to a repair, which finds it as a call of `xomp_NAME`."""
    return f"block; external xomp_{name}; call xomp_{name}({', '.join(arguments)}); end block"
