"""CYCLE in the loop of a directive."""

import re

from xomp.frontend.edit import set_body
from xomp.frontend.respell.rule import rule
from xomp.frontend.source import Source
from xomp.frontend.tree import Directive, Loop, Statement

_CYCLE = re.compile(r"(?:if\(\))?cycle([\w$]*)")


@rule("distribute", "taskloop", "loop", symptom="CYCLE to construct outside of")
def jump_to_loop_end(directive: Directive, source: Source) -> None:
    """Flang refuses CYCLE in the loop of a `distribute`, `taskloop` or `loop` that stands alone."""
    for loop in directive.loops() if len(directive.leaves) == 1 else ():
        if not (cycles := [each for each in loop.statements() if _cycled(each) is loop]):
            continue
        taken = {each.label for each in loop.unit.statements()}
        label = next(str(n) for n in range(99999, 0, -1) if str(n) not in taken)
        for statement in cycles:
            guard = statement.text[: statement.text.rfind(")") + 1]
            statement.rewrite(f"{guard} go to {label}")
        set_body(loop, loop.body, f"{label} continue")


def _cycled(statement: Statement) -> Loop | None:
    """The loop that a CYCLE statement continues, unless it would leave a construct on the way."""
    match = _CYCLE.fullmatch(statement.outline)
    for node in statement.ancestors() if match else ():
        if isinstance(node, Directive):
            break
        start = f"{match[1]}:" if match and match[1] else ""
        if isinstance(node, Loop) and node.head and node.head.outline.startswith(start):
            return node
    return None


RULES = (jump_to_loop_end,)
