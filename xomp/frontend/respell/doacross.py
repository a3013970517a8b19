"""Dependences between iterations. A marker call carries each vector to `repairs.doacross`."""

import re

from xomp.frontend.edit import marker_call, replace
from xomp.frontend.respell.rule import rule
from xomp.frontend.source import Source
from xomp.frontend.text import masked, split, squeezed
from xomp.frontend.tree import Clause, Directive, Loop

_CURRENT = "omp_cur_iteration"


@rule("ordered", clauses="depend doacross")
def pass_iteration_vectors(directive: Directive, source: Source) -> None:
    """Not yet implemented in Flang."""
    indices = _indices_around(directive, source)
    calls = [_call_for(clause, indices, source) for clause in directive.clauses]
    replace(directive, "continue", calls)


def _indices_around(directive: Directive, source: Source) -> list[str]:
    """Of the loops between the directive and its construct, outermost first."""
    indices: list[str] = []
    for node in directive.ancestors():
        if isinstance(node, Directive):
            if node.value_of("ordered"):
                return indices
            break
        if isinstance(node, Loop) and node.control:
            indices.insert(0, node.control.variable)
    raise source.error(directive, "this directive must be closely nested in an 'ordered(n)' loop")


def _call_for(clause: Clause, indices: list[str], source: Source) -> str:
    text = squeezed(clause.argument or "") if clause.name in ("depend", "doacross") else ""
    side, _, vector = text.partition(":")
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
