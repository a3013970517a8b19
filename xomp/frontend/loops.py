"""Writing the arithmetic of DO loops. It is done in 64 bits, so that no bound overflows."""

from collections.abc import Sequence

from xomp.frontend.edit import Code, replace
from xomp.frontend.text import masked
from xomp.frontend.tree import Control, Directive, Loop

_MAKES_COPIES = {"target", "teams", "parallel", "taskloop"}


def trip_count(control: Control) -> str:
    """Zero or less for a loop that does not run."""
    _, first, last, step = control
    return f"((0_8 + ({last}) - ({first}) + ({step})) / ({step}))"


def index_at(control: Control, iteration: str) -> str:
    """The index in an iteration, counted from zero."""
    return f"({control.first}) + ({iteration}) * ({control.step})"


def iteration_of(control: Control) -> str:
    return f"((0_8 + {control.variable} - ({control.first})) / ({control.step}))"


def do_statement(control: Control) -> str:
    return f"do {control.variable} = {', '.join(control[1:])}"


def empty_nest(controls: Sequence[Control]) -> list[str]:
    """Leaves the indices as these loops would."""
    return [*map(do_statement, controls), *["end do"] * len(controls)]


def set_control(loop: Loop, control: Control) -> None:
    """The loop keeps its name. It must end at END DO."""
    assert loop.head is not None
    name, colon, _ = masked(loop.head.text).partition(":")
    loop.head.rewrite(f"{f'{name}: ' if colon else ''}{do_statement(control)}")


def with_counters(directive: Directive, names: Sequence[str], start: Code) -> None:
    """Declares integers that code before a construct sets, and that its threads get copies of."""
    outer = directive
    if directive.leaves[0] == "teams" and (around := directive.constructs_around()):
        outer = around[0] if around[0].name == "target" else directive
    for each in {directive, outer}:
        if _MAKES_COPIES & set(each.leaves):
            each.add("firstprivate", *names)
    replace(outer, f"continue; block; integer(8) :: {', '.join(names)}", start, outer, "end block")
