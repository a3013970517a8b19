"""The uses of `simd` that Flang refuses."""

import re

from xomp.frontend.compound import peel
from xomp.frontend.constants import count_of
from xomp.frontend.edit import dissolve, set_body
from xomp.frontend.loops import iteration_of, trip_count, with_counters
from xomp.frontend.respell.rule import rule
from xomp.frontend.source import Source
from xomp.frontend.text import call_of, split
from xomp.frontend.tree import Clause, Control, Directive
from xomp.frontend.vocabulary import DATA_SHARING, TAKERS


def drop_simd(directive: Directive) -> None:
    """Takes the last construct off a compound directive. LLVM may vectorise the loop anyway."""
    leaves = directive.leaves[:-1]
    directive.name = " ".join(leaves)
    for clause in list(directive.clauses):
        takers = clause.modifiers[:1] if clause.name == "if" else None
        if not set(takers or TAKERS.get(clause.name, leaves)) & set(leaves):
            directive.swap(clause)
    if "taskloop" not in leaves:
        directive.mark("omp.loop_nest", "keeps_index")


@rule("taskloop")
def drop_simd_of_taskloop(directive: Directive, source: Source) -> None:
    """Not yet implemented in Flang. What `simd` adds is `linear` and an index's last value."""
    if "simd" not in directive.leaves:
        return
    linear = directive.drop("linear")
    drop_simd(directive)
    depth = max((count_of(c, directive, source) for c in directive.named("collapse")), default=1)
    loops = directive.loops()[:depth]
    controls = [control for loop in loops if (control := loop.control)]
    if len(controls) < depth:
        return
    indices = [each.variable for each in controls]
    steps = {
        item: _step_of(clause)
        for clause in linear
        for item in map(str.lower, _linear_items(clause))
        if item not in indices
    }
    listed = directive.variables(*DATA_SHARING)
    kept = (name for name in indices if name not in listed and _is_visible(name, directive))
    directive.add("lastprivate", *kept, *steps)
    if not steps:
        return
    counters: dict[str, str] = {}

    def counter(value: str) -> str:
        counters[name := source.fresh_name("linear")] = value
        return name

    iteration = "0"
    for control in controls:
        fixed = Control(control.variable, counter(control.first), "", counter(control.step))
        iteration = f"({iteration}) * {counter(trip_count(control))} + {iteration_of(fixed)}"
    values = [f"{x} = {counter(x)} + ({iteration}) * {counter(step)}" for x, step in steps.items()]
    set_body(loops[-1], values, loops[-1].body)
    with_counters(directive, list(counters), [f"{n} = {value}" for n, value in counters.items()])


def _linear_items(clause: Clause) -> list[str]:
    """Before OpenMP 5.2, `val` stands around the list."""
    name, inside = call_of(clause.items[0])
    return split(inside) if name == "val" and inside else clause.items


def _step_of(clause: Clause) -> str:
    for modifier in clause.modifiers:
        name, inside = call_of(modifier)
        if modifier != "val":
            return inside if name == "step" and inside else modifier
    return "1"


def _is_visible(name: str, directive: Directive) -> bool:
    """Whether a clause may name a variable, which `default(none)` around it can forbid."""
    strict = (each for each in directive.constructs_around() if each.value_of("default"))
    return all(
        name in each.variables(*DATA_SHARING)
        for each in strict
        if (each.value_of("default") or "").lower() == "none"
    )


def run_in_order(directive: Directive) -> None:
    """Makes the `simd` of a directive run one iteration at a time."""
    if directive.name == "target simd":
        peel(directive)
    if directive.name == "simd":
        directive.drop("if")
        directive.add("if", ".false.")
    elif "simd" in directive.leaves and "taskloop" not in directive.leaves:
        drop_simd(directive)


@rule("ordered", clauses="simd")
def spell_ordered_simd(directive: Directive, source: Source) -> None:
    """Not yet implemented in Flang, which allows no other `ordered` in a `simd` loop."""
    directive.drop("simd")
    around = directive.constructs_around()[:1]
    for loop in around:
        run_in_order(loop)
    if directive.drop("threads") and all("do" in loop.leaves for loop in around):
        return
    if around:
        dissolve(directive)
    else:
        directive.mark("omp.ordered.region", "simd")


@rule("distribute", clauses="firstprivate")
def keep_firstprivate_of_composite(directive: Directive, source: Source) -> None:
    """Flang loses `firstprivate` on `distribute parallel do simd`. The `simd` is only a hint."""
    if directive.name.endswith("distribute parallel do simd"):
        directive.name = directive.name.removesuffix(" simd")
        directive.drop("aligned", "nontemporal", "safelen", "simdlen")
        directive.clauses = [
            c for c in directive.clauses if c.modifiers != ["simd"] or c.name != "if"
        ]
        directive.drop("linear")
        # The index of `simd` keeps its last value, but no kernel sends that back.
        if "target" not in directive.leaves:
            indices = (loop.control.variable for loop in directive.loops()[:1] if loop.control)
            listed = directive.variables(*DATA_SHARING)
            directive.add("lastprivate", *(index for index in indices if index not in listed))


@rule(clauses="linear", symptom="must be variadic of 32-bit signless integer")
def narrow_linear_steps(directive: Directive, source: Source) -> None:
    """Flang takes a step only of the default kind."""
    for clause in directive.named("linear"):
        steps = (re.sub(r"^step\((.*)\)$", r"\1", each) for each in clause.modifiers)
        narrowed = [step if step in ("val", "ref", "uval") else f"int({step}, 4)" for step in steps]
        is_bare = len(narrowed) == 1
        modifiers = [s if is_bare or "(" not in s else f"step({s})" for s in narrowed]
        directive.swap(clause, clause.having(modifiers=modifiers))


RULES = (
    keep_firstprivate_of_composite,
    narrow_linear_steps,
    spell_ordered_simd,
    drop_simd_of_taskloop,
)
