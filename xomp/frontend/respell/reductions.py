"""The reduction clauses that Flang refuses or gets wrong."""

import re
from collections import defaultdict

from xomp.frontend.declared_reductions import INTRINSICS, find_declared, original_identifier
from xomp.frontend.edit import replace
from xomp.frontend.respell.reduction_items import MARK, Item, bounds_of, carry
from xomp.frontend.respell.reduction_procedures import built_in, is_built_in
from xomp.frontend.respell.rule import rule
from xomp.frontend.respell.sections_loop import turn_into_loop
from xomp.frontend.source import Source
from xomp.frontend.text import base_name, call_of, split, squeezed
from xomp.frontend.tree import Clause, Directive

_CLAUSES = "reduction in_reduction task_reduction"


@rule(clauses=_CLAUSES)
def subtract_by_adding(directive: Directive, source: Source) -> None:
    """Flang refuses `-`, whose partial results OpenMP adds."""
    for clause in directive.named(*_CLAUSES.split()):
        if clause.modifiers[-1:] == ["-"]:
            scope = source.scope_at(directive)
            symbols = {item: scope.lookup(base_name(item)) for item in clause.items}
            records = [item for item, symbol in symbols.items() if symbol and symbol.derived_type]
            numbers = [item for item in symbols if item not in records]
            sum = clause.having(numbers, [*clause.modifiers[:-1], "+"])
            directive.swap(clause, sum, clause.having(records))


@rule(clauses="reduction")
def mark_task_modifier(directive: Directive, source: Source) -> None:
    """Not yet implemented in Flang."""
    for clause in directive.named("reduction"):
        if clause.modifiers[:-1] != ["task"]:
            continue
        if "sections" in directive.leaves:
            turn_into_loop(directive, source)
        leaves = set(directive.leaves)
        if leaves & {"simd", "loop"} or not leaves & {"parallel", "do", "taskloop"}:
            raise source.error(clause, f"a reduction on '{directive.name}' cannot have 'task'")
        directive.swap(clause, clause.having(modifiers=clause.modifiers[-1:]))
        # The tasks in a taskloop can always take part in its reductions.
        if "taskloop" not in leaves:
            directive.mark("omp.wsloop" if "do" in leaves else "omp.parallel", "task_reductions")


@rule("target", clauses="in_reduction")
def reduce_in_a_task(directive: Directive, source: Source) -> None:
    """Not yet implemented in Flang. A task takes part, and the region works on its copy."""
    joined = directive.drop("in_reduction")
    items = [item for clause in joined for item in clause.items]
    variables = set(map(base_name, items))
    for clause in directive.named("map"):
        directive.swap(
            clause, clause.having(i for i in clause.items if base_name(i) not in variables)
        )
    directive.clauses.append(Clause("map", f"always, tofrom: {', '.join(items)}", joined[0].place))
    # Since the task is not deferred, the region sees the values that it would have captured.
    directive.drop("nowait")
    clauses = " ".join(map(str, (*joined, *directive.drop("depend"))))
    replace(
        directive, f"!$omp task if(.false.) default(shared) {clauses}", directive, "!$omp end task"
    )


@rule(clauses=_CLAUSES)
def use_own_recipes(directive: Directive, source: Source) -> None:
    """Flang reduces a whole array for a section, and knows no named operator in a task's clause."""
    _take_over(directive, source, is_suspect=False)


@rule(clauses=_CLAUSES, symptom="incompatible with the reduction operator")
def reduce_records_with_operators(directive: Directive, source: Source) -> None:
    """Only a variable's type tells that `+` or `max` is one that `declare reduction` gave."""
    _take_over(directive, source, is_suspect=True)


def _take_over(directive: Directive, source: Source, is_suspect: bool) -> None:
    items: list[Item] = []
    done = [mark.name.removeprefix(MARK) for mark in directive.marks]
    for clause in directive.named(*_CLAUSES.split()):
        identifier = "".join(clause.modifiers[-1:])
        is_named = identifier in INTRINSICS and clause.name != "reduction"
        kept: list[str] = []
        for text in _one_for_each_variable(clause):
            is_faulty = is_named or "(" in text or not is_built_in(identifier)
            is_due = identifier and (is_faulty or is_suspect) and base_name(text) not in done
            single = clause.having([text])
            if is_due and (item := _item(single, is_faulty, directive, source)):
                items.append(item)
            else:
                kept.append(text)
        if len(kept) < len(clause.items):
            directive.swap(clause, clause.having(kept))
    for item in items:
        if sum(base_name(other.text) == base_name(item.text) for other in items) > 1:
            message = (
                f"parts of '{base_name(item.text)}' with different operators are not supported"
            )
            raise source.error(item.clause, message)
    if items:
        carry(directive, items, source)


def _one_for_each_variable(clause: Clause) -> list[str]:
    """Several parts of an array become the section that spans them. The rest gains nothing."""
    parts: dict[str, list[str]] = defaultdict(list)
    for text in clause.items:
        parts[base_name(text) if "(" in text and "%" not in text else text].append(text)
    return [_span(name, texts) if len(texts) > 1 else texts[0] for name, texts in parts.items()]


def _span(name: str, texts: list[str]) -> str:
    ends: list[str] = []
    for position, bounds in enumerate(zip(*map(bounds_of, texts), strict=False)):
        pick = (min, max)[position % 2]
        if all(re.fullmatch(r"-?\d+", bound) for bound in bounds):
            ends.append(str(pick(map(int, bounds))))
        else:
            ends.append(f"{pick.__name__}({', '.join(bounds)})" if all(bounds) else "")
    ranges = ", ".join(map(":".join, zip(ends[::2], ends[1::2], strict=True)))
    return f"{name}({ranges})" if ends else name


def _item(clause: Clause, is_faulty: bool, directive: Directive, source: Source) -> Item | None:
    """None leaves the clause to Flang, which lowers it or says what is wrong with it."""
    (text,), identifier = clause.items, clause.modifiers[-1]
    scope = source.scope_at(directive)
    symbol = scope.lookup(base_name(text))
    if symbol is None or not symbol.is_variable or "%" in re.sub(r"\(.*\)", "", text):
        return None
    subscripts = split(call_of(text)[1] or "")
    if subscripts and len(subscripts) != len(symbol.shape):
        return None
    if any(squeezed("".join(split(each, ":")[2:])) not in ("", "1") for each in subscripts):
        raise source.error(clause, f"the section '{text}' of a reduction must have no stride")
    procedures = find_declared(identifier, symbol, directive, scope)
    if procedures is None and is_faulty:
        procedures = built_in(original_identifier(identifier, scope), symbol.type, directive)
        if procedures is None:
            message = (
                f"no reduction '{identifier}' is declared for '{text}', of {symbol.type.lower()}"
            )
            raise source.error(clause, message)
    if procedures is None:
        return None
    is_assumed_size = bool(symbol.shape) and symbol.shape[-1].endswith("*")
    return Item(clause, symbol.name, symbol.type, procedures, is_assumed_size)


RULES = (
    subtract_by_adding,
    mark_task_modifier,
    reduce_in_a_task,
    use_own_recipes,
    reduce_records_with_operators,
)
