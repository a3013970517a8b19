"""The forms of `lastprivate` that Flang has not implemented."""

import re
from collections.abc import Iterator

from xomp.frontend.compound import peel_to
from xomp.frontend.declared_reductions import Declared, Procedures
from xomp.frontend.edit import declare, replace
from xomp.frontend.respell.list_items import list_common_members
from xomp.frontend.respell.reduction_items import Item, carry, enclose, outermost
from xomp.frontend.respell.reduction_procedures import write_procedures
from xomp.frontend.respell.rule import rule
from xomp.frontend.respell.sections_loop import turn_into_loop
from xomp.frontend.source import Source
from xomp.frontend.symbols import Symbol
from xomp.frontend.text import masked, names_in, squeezed
from xomp.frontend.tree import Clause, Control, Directive, Node, Statement
from xomp.frontend.vocabulary import DATA_SHARING, TAKERS

_WRITTEN_BACK = ("lastprivate", "linear", "reduction")


def _collapsed(directive: Directive, source: Source) -> list[Control]:
    depth = squeezed(directive.value_of("collapse") or "1")
    if not depth.isdigit():
        constant = source.scope_at(directive).lookup(depth)
        depth = constant.detail("init").partition("_")[0] if constant else ""
    if not depth.isdigit():
        raise source.error(directive, "'collapse' must be a number or a named constant here")
    return [control for loop in directive.loops()[: int(depth)] if (control := loop.control)]


@rule(clauses="lastprivate")
def reduce_to_last_assignment(directive: Directive, source: Source) -> None:
    """Not yet implemented in Flang. Each assignment is noted with its iteration in a record, and a
    reduction keeps the latest of those.
    """
    clauses = [each for each in directive.named("lastprivate") if each.modifiers == ["conditional"]]
    if not clauses:
        return
    if "sections" in directive.leaves:
        turn_into_loop(directive, source)
    controls = _collapsed(directive, source)
    indices = [control.variable for control in controls]
    types: dict[str, str] = {}
    for clause in clauses:
        names = list(map(squeezed, clause.items))
        directive.swap(clause, clause.having([name for name in names if name in indices], []))
        for name in (name for name in names if name not in indices):
            symbol = source.scope_at(directive).lookup(name)
            if not symbol or not _is_plain_scalar(symbol):
                message = f"'{name}' must be a scalar of an intrinsic type and of a fixed length"
                raise source.error(clause, message)
            types[name] = symbol.type
    if types and controls:
        _keep_last(directive, types, controls, source)


def _is_plain_scalar(symbol: Symbol) -> bool:
    is_varying = "POINTER" in symbol.attributes or re.search("[*:]", symbol.type)
    return not (symbol.shape or symbol.derived_type or is_varying)


def _keep_last(
    directive: Directive, types: dict[str, str], controls: list[Control], source: Source
) -> None:
    type, last = source.fresh_name("assignments"), source.fresh_name("last")
    procedures = _declare_record(directive, type, list(types.values()), len(controls))
    for number, name in enumerate(types):
        _note_assignments(directive, name, last, number, controls)
    copied_in = directive.variables("firstprivate")
    directive.add("private", *(name for name in types if name not in copied_in))
    # The values are final only once the construct is over.
    directive.drop("nowait", "nogroup")
    start = [f"{last}%step({n}) = {control.step}" for n, control in enumerate(controls, 1)]
    start += [f"{last}%at = 0", f"{last}%is_set = .false.", *_cleared(last, types)]
    finish = [f"if ({last}%is_set({n})) {name} = {last}%v{n}" for n, name in enumerate(types)]
    takers = _takers(directive, source)
    if (whole := outermost(takers[0])).name.startswith("do"):
        _share_in_team(whole, type, last, (start, finish), source)
    else:
        if "target" in whole.leaves:
            whole.drop("nowait")
            finish = _on_device(whole, last, list(types), finish)
            whole.add("map", last)
        enclose(whole, f"type({type}) :: {last}", start, finish)
    for taker in takers:
        item = Item(Clause("reduction", f"{type}: {last}"), last, "TYPE", procedures)
        carry(taker, [item], source)


def _takers(directive: Directive, source: Source) -> list[Directive]:
    """The directives that reduce the record. Teams can combine theirs only as they end."""
    if not directive.name.startswith("distribute"):
        return [directive]
    teams = [each for each in directive.constructs_around() if "teams" in each.leaves]
    if not teams:
        raise source.error(directive, "'conditional' on an orphaned 'distribute' is not supported")
    return [teams[0]] if directive.name == "distribute" else [teams[0], directive]


def _share_in_team(
    loop: Directive, type: str, last: str, code: tuple[list[str], list[str]], source: Source
) -> None:
    start, finish = (["!$omp single", *part, "!$omp end single"] for part in code)
    if team := next((each for each in loop.constructs_around() if "parallel" in each.leaves), None):
        peel_to(team, "parallel")
        team.add("shared", last)
        replace(loop, start, loop, finish)
        enclose(team, f"type({type}) :: {last}", [], [])
        return
    # An orphaned loop uses the record of one of its threads.
    own = source.fresh_name("last")
    start = [start[0], f"{last} => {own}", *start[1:-1], f"{start[-1]} copyprivate({last})"]
    enclose(loop, f"type({type}), target :: {own}\ntype({type}), pointer :: {last}", start, finish)


def _cleared(last: str, types: dict[str, str]) -> Iterator[str]:
    for n, type in enumerate(types.values()):
        yield f"{last}%v{n} = { {'LOGI': '.false.', 'CHAR': repr('')}.get(type[:4], '0') }"


def _on_device(target: Directive, last: str, names: list[str], finish: list[str]) -> list[str]:
    """A variable that is present on the device gets its value there."""
    mapped = target.variables("map")
    if target.name == "target" or target.name == "target teams":
        names = [name for name in names if name in mapped]
    same = [
        c for c in target.named("device", "if") if c.modifiers in ([], ["target"], ["device_num"])
    ]
    maps = f"map(to: {last})" + f" map(tofrom: {', '.join(names)})" * bool(names)
    return [f"!$omp target {maps} {' '.join(map(str, same))}", *finish, "!$omp end target"]


def _is_later(indices: list[str], record: str, number: str) -> str:
    """Whether an iteration is not before the one that a record has for a variable."""
    test = ".true."
    for n, index in reversed(list(enumerate(indices, 1))):
        at, is_rising = f"{record}%at({n}, {number})", f"{record}%step({n}) > 0"
        is_beyond = f"{index} /= {at} .and. ({index} > {at} .eqv. {is_rising})"
        test = f"{is_beyond} .or. {index} == {at} .and. ({test})"
    return f".not. {record}%is_set({number}) .or. {test}"


def _declare_record(directive: Directive, name: str, types: list[str], depth: int) -> Procedures:
    numbers = range(len(types))
    definition = [
        f"type {name}",
        "sequence",
        f"integer(8) :: step({depth}), at({depth}, 0:{numbers[-1]})",
        f"logical :: is_set(0:{numbers[-1]})",
        *(f"{type} :: v{n}" for n, type in enumerate(types)),
        "end type",
    ]
    declare(directive.unit, definition)
    combiner: list[str] = []
    for n in numbers:
        later = _is_later([f"omp_in%at({d + 1}, {n})" for d in range(depth)], "omp_out", str(n))
        combiner.append(f"if (omp_in%is_set({n}) .and. ({later})) then")
        combiner += [
            f"omp_out%{part} = omp_in%{part}" for part in (f"at(:, {n})", f"is_set({n})", f"v{n}")
        ]
        combiner.append("end if")
    start = "omp_priv = omp_orig\nomp_priv%is_set = .false."
    procedures = Procedures.named("last", f"{directive.place}{name}", reads_original=True)
    write_procedures(
        Declared(f"type({name})", "\n".join(combiner), start, procedures), directive, definition
    )
    return procedures


def _note_assignments(
    node: Node, name: str, last: str, number: int, controls: list[Control]
) -> bool:
    """Adds a note after each statement or construct in `node` that assigns to a variable."""
    indices = [control.variable for control in controls]
    note = [
        f"if ({_is_later(indices, last, str(number))}) then",
        *(f"{last}%at({n}, {number}) = {index}" for n, index in enumerate(indices, 1)),
        f"{last}%is_set({number}) = .true.",
        f"{last}%v{number} = {name}",
        "end if",
    ]
    is_noted = False
    for inner in list(node.body):
        if isinstance(inner, Statement):
            is_noted |= _note_statement(inner, name, note)
        elif isinstance(inner, Directive) and _assigns(inner, name):
            replace(inner, inner, note)
            is_noted = True
        elif not isinstance(inner, Directive) or name not in inner.variables(
            "private", "firstprivate"
        ):
            is_inside = _note_assignments(inner, name, last, number, controls)
            if is_inside and isinstance(inner, Directive) and last not in inner.variables("shared"):
                inner.add("shared", *[last] * bool(set(inner.leaves) & set(TAKERS["shared"])))
            is_noted |= is_inside
    return is_noted


def _assigns(construct: Directive, name: str) -> bool:
    if construct.name == "atomic":
        return any(each.outline.startswith(f"{name}=") for each in construct.statements())
    return name in construct.variables(*_WRITTEN_BACK)


def _note_statement(statement: Statement, name: str, note: list[str]) -> bool:
    guard = re.match(r"if\(\)(?=[a-z])", statement.outline)
    cut = masked(statement.text).index(")") + 1 if guard else 0
    action, outline = statement.text[cut:], statement.outline[guard.end() if guard else 0 :]
    is_read = re.match(r"read[(*\d]", outline) and name in names_in(masked(action))
    if not is_read and not re.match(rf"{re.escape(name)}(?:\(\)|%re|%im)?=", outline):
        return False
    code = [f"{statement.text[:cut]} then", action, *note, "end if"] if guard else [action, *note]
    replace(statement, code)
    return True


@rule("distribute", clauses="lastprivate")
def copy_out_of_distribute(directive: Directive, source: Source) -> None:
    """Not yet implemented in Flang. The recipe of `firstprivate` can copy the other way too."""
    list_common_members.rewrite(directive, source)
    peel_to(directive, "distribute")
    indices = [control.variable for control in _collapsed(directive, source)]
    listed = directive.variables("lastprivate")
    directive.drop("lastprivate")
    listed += indices if "simd" in directive.leaves else ()
    if directive.name == "distribute simd" and directive.named("reduction"):
        # Each team has one thread, which can work on the team's variable.
        directive.drop("reduction")
    if "simd" in directive.leaves:
        # Flang would copy a value no further than to the team's own copy.
        directive.name = directive.name.removesuffix(" simd")
        directive.drop("aligned", "nontemporal", "safelen", "simdlen", "linear")
        for clause in directive.named("if"):
            if clause.modifiers == ["simd"] or directive.name == "distribute":
                directive.swap(clause)
    for teams in (each for each in directive.constructs_around() if "teams" in each.leaves):
        stated = teams.variables(*DATA_SHARING)
        teams.add("shared", *(name for name in indices if name in listed and name not in stated))
    scope = source.scope_at(directive)
    symbols = {name: scope.lookup(name) for name in listed}
    in_ir = {name: symbol.name if symbol else name for name, symbol in symbols.items()}
    others = [name for name in in_ir if name not in indices]
    only_out = [name for name in others if name not in directive.variables("firstprivate")]
    directive.add("firstprivate", *only_out)
    directive.mark("omp.loop_nest", "copies_out", *map(in_ir.__getitem__, others))
    directive.mark("omp.loop_nest", "steps_out", *(in_ir.get(name, "") for name in indices))
    directive.mark("omp.loop_nest", "copies_nothing_in", *map(in_ir.__getitem__, only_out))


RULES = (reduce_to_last_assignment, copy_out_of_distribute)
