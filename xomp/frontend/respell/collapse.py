"""`collapse` over loops that are not rectangular, or that have code between them."""

from collections.abc import Iterator, Sequence
from copy import copy
from itertools import pairwise, takewhile

from xomp.frontend.constants import count_of
from xomp.frontend.edit import Code, declare, give_end_do, set_body
from xomp.frontend.loops import (
    do_statement,
    empty_nest,
    index_at,
    set_control,
    trip_count,
    with_counters,
)
from xomp.frontend.respell.rule import rule
from xomp.frontend.respell.simd import run_in_order
from xomp.frontend.sharing import is_read_later, refuse_later_reads
from xomp.frontend.source import Source
from xomp.frontend.text import names_in, renamed, squeezed
from xomp.frontend.tree import Clause, Control, Directive, Loop, Node, Statement
from xomp.frontend.vocabulary import DATA_SHARING

_COUNT_ITERATIONS = ("dist_schedule", "grainsize", "linear", "num_tasks", "ordered")


@rule(clauses="collapse")
def collapse_irregular_nest(directive: Directive, source: Source) -> None:
    """Flang collapses only perfect, rectangular nests."""
    loops = list(_one_in_another(directive))
    controls = [each for each in takewhile(bool, (loop.control for loop in loops)) if each]
    rectangular = _rectangular_depth(controls)
    regular = min(rectangular, len(directive.loops()))
    if not 0 < regular < len(controls):
        return
    (clause, *_) = directive.named("collapse")
    if not regular < (depth := count_of(clause, directive, source)) <= len(controls):
        return
    loops, controls = loops[:depth], controls[:depth]
    if "loop" in directive.leaves and depth > regular:
        refuse_later_reads(directive, controls[regular:], source)
    elif "simd" in directive.leaves and not {"target", "simd"} & set(directive.leaves[:1]):
        # The indices of `simd` keep their last values.
        listed = directive.variables(*DATA_SHARING)
        indices = (each.variable for each in controls if each.variable not in listed)
        directive.add("lastprivate", *(name for name in indices if is_read_later(name, directive)))
    if not _shows_its_iterations(directive, is_rectangular=depth <= rectangular):
        # The inner loops run whole in each iteration, which is one of the valid schedules.
        directive.swap(clause, Clause("collapse", str(regular), clause.place))
        if directive.name not in ("simd", "target simd"):
            _make_private(directive, controls[regular:])
        return
    _sink_intervening_code(loops, source)
    if depth > rectangular:
        directive.swap(clause)
        _flatten(directive, loops, controls, source)


def _one_in_another(node: Node) -> Iterator[Loop]:
    while inner := next((each for each in node.find(Loop) if each is not node), None):
        yield (node := inner)


def _rectangular_depth(controls: Sequence[Control]) -> int:
    for depth, control in enumerate(controls):
        if {each.variable for each in controls[:depth]} & set(names_in(" ".join(control[1:]))):
            return depth
    return len(controls)


def _shows_its_iterations(directive: Directive, is_rectangular: bool) -> bool:
    """Whether the program can tell how the collapsed iterations are numbered."""
    schedule = squeezed(directive.value_of("schedule") or "").rpartition(":")[2]
    is_scan = any("inscan" in each.modifiers for each in directive.named("reduction"))
    has_last = bool(directive.named("lastprivate")) and "loop" not in directive.leaves
    return (
        bool(directive.named(*_COUNT_ITERATIONS))
        or schedule.startswith(("static", "runtime"))
        or is_scan
        or (has_last and not is_rectangular)
    )


def _make_private(directive: Directive, controls: Sequence[Control]) -> None:
    listed = directive.variables(*DATA_SHARING)
    directive.add("private", *(each.variable for each in controls if each.variable not in listed))


def _sink_intervening_code(loops: Sequence[Loop], source: Source) -> None:
    """OpenMP lets the code between the loops run once for each innermost iteration."""
    before: list[Node] = []
    after: list[Node] = []
    for outer, inner in pairwise(loops):
        if inner.parent is not outer:
            raise source.error(inner, "a construct between collapsed loops is not supported here")
        give_end_do(outer)
        give_end_do(inner)
        position = outer.body.index(inner)
        before, after = before + outer.body[:position], outer.body[position + 1 :] + after
        outer.adopt([inner])
    set_body(loops[-1], before, _as_one_pass(loops[-1], source) if after else loops[-1].body, after)


def _as_one_pass(loop: Loop, source: Source) -> Code:
    """A loop's body, such that CYCLE goes on with what is put after it."""
    cycles = (each for each in loop.statements() if "cycle" in each.outline)
    if not any(cycles):
        return loop.body
    assert loop.head is not None
    assert loop.tail is not None
    name, colon, _ = loop.head.outline.partition(":")
    control, once = loop.control, source.fresh_name("once")
    assert control is not None
    head, tail = f"{name + colon if colon else ''} do {once} = 1, 1", copy(loop.tail)
    loop.head.rewrite(do_statement(control))
    loop.tail = Statement(loop.tail.place, "end do")
    return [f"block; integer :: {once}", head, loop.body, tail, "end block"]


def _flatten(
    directive: Directive, loops: Sequence[Loop], controls: Sequence[Control], source: Source
) -> None:
    """One loop over all iterations. A thread gets its own in order, so it moves on row by row."""
    run_in_order(directive)
    total, position = source.fresh_name("total"), source.fresh_name("iteration")
    rows, ends = ([source.fresh_name(role) for _ in controls[1:]] for role in ("row", "end"))
    spares = {each.variable: source.fresh_name("index") for each in controls[:-1]}

    def add_count(counter: str, inner: Sequence[Control]) -> list[str]:
        """Of the iterations of these loops. It has indices of its own."""
        own = {each.variable: spares[each.variable] for each in inner[:-1]}
        *outer, last = (Control(*(renamed(part, own) for part in each)) for each in inner)
        add = f"if ({trip_count(last)} > 0) {counter} = {counter} + {trip_count(last)}"
        return [*map(do_statement, outer), add, *["end do"] * len(outer)]

    find: list[Code] = []
    for level, (control, row, end) in enumerate(zip(controls, rows, ends, strict=False)):
        set_index = f"{control.variable} = {index_at(control, f'{row} - 1')}"
        below = list(zip(rows, ends, strict=True))[level + 1 : level + 2]
        restart = [f"{inner_row} = 0; {inner_end} = {end}" for inner_row, inner_end in below]
        find += f"do while ({position} >= {end}); {row} = {row} + 1", set_index, restart
        find += add_count(end, controls[level + 1 :]), "end do", set_index
    last = controls[-1]
    find.append(
        f"{last.variable} = {index_at(last, f'{trip_count(last)} - {ends[-1]} + {position}')}"
    )

    body: Code = loops[-1].body
    if {each.variable for each in controls} & set(directive.variables("lastprivate")):
        final = f"if ({position} == {total} - 1) then", empty_nest(controls), "end if"
        body = [_as_one_pass(loops[-1], source), final]
    flat = loops[-1]
    set_body(flat, find, body)
    set_control(flat, Control(position, "0", f"{total} - 1"))
    directive.adopt([flat])
    _make_private(directive, controls)
    declare(directive.unit, f"integer(8) :: {position}")
    counters = [total, *rows, *ends, *spares.values()]
    start = [f"{each} = 0" for each in counters], add_count(total, controls)
    with_counters(directive, counters, start)


RULES = (collapse_irregular_nest,)
