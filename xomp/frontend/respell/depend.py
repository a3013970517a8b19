"""Task dependences. Flang computes their addresses only for `task` and the target directives.

So a `taskwait` or `depobj` directive is written as an empty task, with a mark for `repairs.depend`.
"""

from xomp.frontend.edit import Code, build, replace
from xomp.frontend.respell.iterators import for_each, split_iterators, with_locals
from xomp.frontend.respell.rule import rule
from xomp.frontend.source import Source
from xomp.frontend.text import base_name, squeezed
from xomp.frontend.tree import Clause, Directive

ALL_MEMORY = "omp_all_memory"
_UPDATES = ("in", "out", "inout", "mutexinoutset", "inoutset")


def _empty_task(origin: Directive, clauses: list[Clause]) -> Directive:
    (task,) = build(origin, "!$omp task", "!$omp end task")
    assert isinstance(task, Directive)
    task.clauses = clauses
    return task


def _depobj(origin: Directive, object: str, action: str, *clauses: Clause) -> Directive:
    """An `omp.depobj`. The task's first dependence gives the object's address."""
    task = _empty_task(origin, [Clause("depend", f"inout: {object}"), *clauses])
    task.mark("omp.task", "depobj", action)
    return task


@rule("taskwait", clauses="depend")
def wait_in_a_task(directive: Directive, source: Source) -> None:
    """Not yet implemented in Flang. With `nowait`, OpenMP defines it as an empty task."""
    is_deferred = directive.drop("nowait")
    if others := [clause for clause in directive.clauses if clause.name != "depend"]:
        raise source.error(others[0], f"'taskwait' takes no '{others[0].name}' clause")
    task = _empty_task(directive, directive.clauses)
    if not is_deferred:
        task.mark("omp.task", "taskwait")
    replace(directive, task)


@rule("depobj")
def set_depend_object(directive: Directive, source: Source) -> None:
    """Not yet implemented in Flang."""
    object = directive.argument
    match directive.clauses:
        case [Clause("depend") as clause] if object:
            replace(directive, _depobj(directive, object, "init", clause))
        case [Clause("update", str(kind))] if object and squeezed(kind) in _UPDATES:
            replace(directive, _depobj(directive, object, squeezed(kind)))
        case [Clause("destroy", same)] if object and squeezed(same or object) == squeezed(object):
            replace(directive, _depobj(directive, object, "destroy"))
        case _:
            message = "'depobj(OBJECT)' takes one of 'depend(...)', 'update(KIND)' and 'destroy'"
            raise source.error(directive, message)


@rule(clauses="depend")
def gather_iterated_dependences(directive: Directive, source: Source) -> None:
    """Not yet implemented in Flang. Loops collect the dependences in a depend object."""
    clauses = [(each, *split_iterators(each, source)) for each in directive.named("depend")]
    if not any(iterators for _, iterators, _ in clauses):
        return
    gathered = source.fresh_name("depend")
    loops: list[Code] = []
    for clause, iterators, plain in clauses:
        if iterators:
            directive.swap(clause)
            for item in plain.items:
                append = _depobj(directive, gathered, "append", plain.having([item]))
                loops.append(for_each(iterators, item, append))
    directive.add("depend", f"depobj: {gathered}")
    create, destroy = (_depobj(directive, gathered, action) for action in ("init", "destroy"))
    replace(
        directive, with_locals([f"integer(8) :: {gathered}"], create, loops, directive, destroy)
    )


@rule(clauses="depend", symptom=r"Cannot reference function|(?i:depend\s*\(.*\(\s*\))")
def name_pointer_results(directive: Directive, source: Source) -> None:
    """Flang refuses a function that gives a pointer, though that is a variable like any other."""
    names: dict[str, str] = {}
    for clause in directive.named("depend"):
        for item in clause.items:
            symbol = source.scope_at(directive).lookup(base_name(item))
            if symbol and symbol.kind in ("Subprogram", "ProcEntity", "Generic"):
                names[item] = source.fresh_name("result")
        directive.swap(clause, clause.having(names.get(item, item) for item in clause.items))
    if names:
        pairs = ", ".join(f"{name} => {item}" for item, name in names.items())
        replace(directive, f"associate({pairs})", directive, "end associate")


@rule(clauses="depend")
def mark_dependence_kinds(directive: Directive, source: Source) -> None:
    """Flang has not implemented `depobj:`, and takes `omp_all_memory` for a variable."""
    kinds = [
        _special_kind(item, clause, source)
        for clause in directive.named("depend")
        for item in clause.items
    ]
    if not any(kinds):
        return
    stand_in = source.fresh_name("memory")
    for clause in directive.named("depend"):
        items = [stand_in if squeezed(item) == ALL_MEMORY else item for item in clause.items]
        is_object = clause.modifiers == ["depobj"]
        directive.swap(clause, clause.having(items, ["in"] if is_object else None))
    directive.mark("omp." + directive.leaves[0].replace(" ", "_"), "depend_kinds", *kinds)
    if "allmemory" in kinds:
        replace(directive, with_locals([f"integer :: {stand_in}"], directive))


def _special_kind(item: str, clause: Clause, source: Source) -> str:
    """The kind of an item's dependence, if Flang cannot give it."""
    if squeezed(item) == ALL_MEMORY:
        if clause.modifiers not in (["out"], ["inout"]):
            raise source.error(clause, f"a dependence on '{ALL_MEMORY}' must be 'out' or 'inout'")
        return "allmemory"
    return "depobj" if clause.modifiers == ["depobj"] else ""


RULES = (
    wait_in_a_task,
    set_depend_object,
    gather_iterated_dependences,
    name_pointer_results,
    mark_dependence_kinds,
)
