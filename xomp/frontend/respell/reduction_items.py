"""Has Flang carry a list item to the IR, where `repairs.reductions` gives it a recipe of ours.

The *carrier* is a clause that Flang lowers for any such variable: a sum for a number, or else
`private`. The bounds of a section are carried in the same way, in variables of their own.
"""

import re
from dataclasses import dataclass, field

from xomp.frontend.compound import peel
from xomp.frontend.declared_reductions import Procedures
from xomp.frontend.edit import replace
from xomp.frontend.respell.sections_loop import turn_into_loop
from xomp.frontend.source import Source
from xomp.frontend.text import base_name, call_of, split, squeezed
from xomp.frontend.tree import Clause, Directive

MARK = "reduce."
_CARRIERS = {"INTEGER": "+", "REAL": "+", "COMPLEX": "+", "LOGICAL": ".or."}


@dataclass
class Item:
    clause: Clause
    """With this item alone."""
    name: str
    """Of the variable where it is declared, which is the name that the IR has."""
    type: str
    procedures: Procedures
    is_assumed_size: bool = False
    bounds: list[str] = field(default_factory=list[str])
    """Lower and upper for each dimension: a number, a variable, or nothing for the array's own."""

    @property
    def text(self) -> str:
        return self.clause.items[0]

    @property
    def operator(self) -> str | None:
        return _CARRIERS.get(self.type.partition("(")[0])

    @property
    def is_in_scan(self) -> bool:
        return "inscan" in self.clause.modifiers


def bounds_of(item: str) -> list[str]:
    """Of a section or an element, as `Item.bounds` has them, but as any expressions."""
    ranges = (split(subscript, ":") for subscript in split(call_of(item)[1] or ""))
    return [bound for parts in ranges for bound in (parts * 2)[:2]]


def outermost(directive: Directive) -> Directive:
    """Where code goes that is to run just before a directive: none may separate these from it."""
    outer = directive.parent
    if isinstance(outer, Directive) and (outer.name, directive.leaves[0]) == ("target", "teams"):
        return outer
    return directive


def enclose(directive: Directive, declarations: str, before: list[str], after: list[str]) -> None:
    """Puts a construct in a BLOCK. CONTINUE keeps that from ending the construct around it."""
    replace(directive, "continue", "block", declarations, before, directive, after, "end block")


def carry(directive: Directive, items: list[Item], source: Source) -> None:
    """`items` have been taken off the directive's clauses."""
    if directive.name == "taskgroup":
        # Its own clause takes no variable that is not a number.
        task, _ = replace(directive, "!$omp task\n!$omp end task", directive)
        assert isinstance(task, Directive)
        directive = task
        directive.mark("omp.task", "for_taskgroup")
        for item in items:
            item.clause = Clause("in_reduction", item.clause.argument)
    elif "sections" in directive.leaves:
        turn_into_loop(directive, source)
    helpers = _evaluate_helpers(directive, items, source)
    directive.clauses += [item.clause for item in items]
    takers = _split(directive, items, helpers)
    for taker in takers:
        for item in items:
            if item.clause in taker.clauses:
                _swap_for_carrier(taker, item, helpers)


def _evaluate_helpers(directive: Directive, items: list[Item], source: Source) -> list[str]:
    """Declares variables around the directive, for the bounds that are not plain numbers."""
    values: dict[str, str] = {}
    for item in items:
        for bound in bounds_of(item.text):
            if not re.fullmatch(r"-?\d*", squeezed(bound)):
                values[name := source.fresh_name("bound")] = bound
                bound = name
            item.bounds.append(squeezed(bound))
    if stranded := [item for item in items if item.is_in_scan and not item.operator]:
        values[name := source.fresh_name("scanned")] = "0"
        _scan_instead(directive, [base_name(item.text) for item in stranded], name)
    if values:
        whole = outermost(directive)
        assignments = [f"{name} = {value}" for name, value in values.items()]
        declaration = f"integer(8) :: {', '.join(values)}"
        if whole is not directive:
            whole.add("firstprivate", *values)
        enclose(whole, declaration, assignments, [])
    return [name for name in values if "bound" in name]


def _scan_instead(directive: Directive, variables: list[str], stand_in: str) -> None:
    """Flang wants a `scan` directive to list numbers that the loop reduces."""
    directive.clauses.append(Clause("reduction", f"inscan, +: {stand_in}"))
    for scan in directive.find(Directive):
        for clause in scan.named("inclusive", "exclusive")[:1]:
            scan.add(clause.name, stand_in)
        for clause in scan.named("inclusive", "exclusive"):
            scan.swap(
                clause, clause.having(i for i in clause.items if base_name(i) not in variables)
            )
        if listed := scan.drop("inclusive", "exclusive"):
            scan.add(listed[0].name, *(item for clause in listed for item in clause.items))


def _split(directive: Directive, items: list[Item], helpers: list[str]) -> list[Directive]:
    """Peels the constructs that place a carrier otherwise than the reduction, outermost first."""
    parts: list[Directive] = []
    while len(directive.leaves) > 1 and directive.leaves[0] not in ("distribute", "do", "taskloop"):
        is_teams_loop = directive.leaves == ("teams", "loop")
        parts.append(outer := peel(directive))
        if is_teams_loop:
            outer.clauses += [item.clause for item in items]
            _unshare(outer, [base_name(item.text) for item in items])
        elif outer.name == "target":
            outer.add("firstprivate", *helpers)
        elif outer.name == "parallel" and not any(i.clause in outer.clauses for i in items):
            outer.add("shared", *helpers)
    return [*parts, directive]


def _unshare(directive: Directive, variables: list[str]) -> None:
    for clause in directive.named("shared"):
        directive.swap(clause, clause.having(i for i in clause.items if i not in variables))


def _swap_for_carrier(directive: Directive, item: Item, helpers: list[str]) -> None:
    variable = base_name(item.text)
    own = [name for name in helpers if name in item.bounds]
    modifiers = item.clause.modifiers[:-1]
    directive.clauses.remove(item.clause)
    # Flang writes the private copies of `teams` out, and keeps no clause.
    carrier = "sum" if item.operator else "shared" if directive.name == "teams" else "private"
    if item.operator is None:
        directive.add(carrier, variable)
    else:
        listed = item.text if item.is_assumed_size else variable
        directive.clauses.append(item.clause.having([listed], [*modifiers, item.operator]))
        if item.is_assumed_size and directive.name == "task":
            directive.add("shared", variable)
    if item.is_in_scan:
        directive.add("private", *own)
    elif own:
        directive.clauses.append(item.clause.having(own, ["+"]))
    is_loop = directive.leaves[-1] in ("do", "simd", "loop", "taskloop")
    op = "omp.loop_nest" if is_loop else f"omp.{directive.name}"
    stem, scope = item.procedures
    reads = "omp_orig" * item.procedures.reads_original
    directive.mark(
        op, MARK + variable, item.clause.name, carrier, item.name, stem, scope, reads, *item.bounds
    )
