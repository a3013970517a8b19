"""Dependences between iterations. A marker call carries each vector to `repairs.doacross`."""

import re
from itertools import takewhile

from xomp.frontend.edit import marker_call, replace
from xomp.frontend.respell.rule import rule
from xomp.frontend.source import Source
from xomp.frontend.text import masked, split, squeezed
from xomp.frontend.tree import Clause, Directive, Loop

_CURRENT = "omp_cur_iteration"


@rule("ordered", clauses="depend doacross")
def pass_iteration_vectors(directive: Directive, source: Source) -> None:
    """Not yet implemented in Flang. The first directive of a loop stands for them all."""
    loop = next(iter(directive.constructs_around()), None)
    if loop is None or not loop.value_of("ordered"):
        raise source.error(directive, "this directive must be closely nested in 'ordered(n)' loops")
    own = [each for each in loop.find(Directive) if each.constructs_around()[:1] == [loop]]
    own = [each for each in own if each.name == "ordered" and each.named("depend", "doacross")]
    calls = {
        each: [_call_for(clause, _indices_around(each, loop), source) for clause in each.clauses]
        for each in own
    }
    if not any(_side_and_vector(c)[0] == "source" for each in own for c in each.clauses):
        raise source.error(directive, "this would wait for ever: the loop has no 'source'")
    for each in own:
        replace(each, "continue", calls[each])


def _indices_around(directive: Directive, construct: Directive) -> list[str]:
    """Of the loops between a directive and its construct, outermost first."""
    between = takewhile(lambda node: node is not construct, directive.ancestors())
    controls = [node.control for node in between if isinstance(node, Loop)]
    return [control.variable for control in reversed(controls) if control]


def _side_and_vector(clause: Clause) -> tuple[str, str]:
    text = squeezed(clause.argument or "") if clause.name in ("depend", "doacross") else ""
    side, _, vector = text.partition(":")
    return side, vector


def _call_for(clause: Clause, indices: list[str], source: Source) -> str:
    side, vector = _side_and_vector(clause)
    if side == "source" and vector in ("", _CURRENT):
        return _marker("source", indices)
    if side == "sink" and vector == f"{_CURRENT}-1":
        return _marker("previous", indices)
    if side != "sink" or not vector:
        raise source.error(clause, f"'{clause}' names neither a source nor a sink")
    for position, entry in enumerate(entries := split(vector)):
        if position == len(indices):
            raise source.error(clause, "this sink has more entries than there are loops")
        if not re.fullmatch(rf"{re.escape(indices[position])}([+-].+)?", masked(entry)):
            message = f"expected '{indices[position]}' and an offset in the sink, but got '{entry}'"
            raise source.error(clause, message)
    return _marker("sink", entries)


def _marker(side: str, values: list[str]) -> str:
    """All calls of one name must have the same types of argument."""
    return marker_call(f"{side}_of{len(values)}", *(f"%val(0_8 + {value})" for value in values))


RULES = (pass_iteration_vectors,)
