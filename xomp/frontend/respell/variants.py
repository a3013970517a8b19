"""`declare variant` and `dispatch`. The calls themselves are redirected by `repairs.variants`."""

import re
from typing import TypeGuard

from xomp.abi.names import GLOBAL_SCOPE, MAIN_PROGRAM, procedure_name
from xomp.frontend.duplicate import copies
from xomp.frontend.edit import Code, build, declare, dissolve, marker_call, replace
from xomp.frontend.respell.choice import branches, offload_device, read_selector, use_of_routines
from xomp.frontend.respell.rule import rule
from xomp.frontend.selectors import condition_of, constructs_of
from xomp.frontend.source import Source
from xomp.frontend.symbols import Scope, Symbol
from xomp.frontend.text import call_of, masked, names_in, split, squeezed
from xomp.frontend.tree import Directive, Interface, Node, Statement, Unit
from xomp.frontend.variant_table import CONSTANT_ROLE, Variant, note_variants

_MODULES = ("module", "submodule")


def constructs_assumed_by(unit: Unit, source: Source) -> list[str]:
    """A variant's code is taken to be inside the constructs that select it."""
    for each in source.root.find(Directive):
        if each.name == "declare variant" and _names(each)[1] == unit.name:
            return constructs_of(read_selector(each.value_of("match") or "", each, source))
    return []


def _names(directive: Directive) -> tuple[str, str]:
    """Of the base procedure and the variant."""
    base, _, variant = squeezed(directive.argument or "").rpartition(":")
    return base or directive.unit.name, variant


@rule("declare variant")
def record_variant(directive: Directive, source: Source) -> None:
    """Not yet implemented in Flang."""
    for clause in directive.clauses:
        if clause.name not in ("match", "adjust_args"):
            raise source.error(clause, f"the '{clause.name}' clause is not supported here")
    if not directive.argument or not (text := directive.value_of("match")):
        raise source.error(directive, "expected 'declare variant(procedure) match(selector)'")
    unit, scope = directive.unit, source.scope_at(directive)
    base, variant = (_procedure(name, scope, directive, source) for name in _names(directive))
    selector = read_selector(text, directive, source)
    # The unit whose code sees the directive, unless that is all code that can call the base.
    owner = unit.unit if isinstance(unit.parent, Interface) else unit
    is_local = owner.kind not in _MODULES and (owner is not unit or base.name != unit.name)
    condition = condition_of(selector, offload_device(source))
    record = Variant(
        _name_in_ir(base),
        _name_in_ir(variant),
        selector,
        _define_condition(condition, directive, owner, source) if condition else "",
        _device_pointers(directive, base, source),
        _unit_in_ir(owner, source) if is_local else "",
    ).encoded()
    note_variants(source, record)
    modules = (e for e in directive.ancestors() if isinstance(e, Unit) and e.kind in _MODULES)
    if (module := next(modules, None)) and not is_local:
        private = ", private" if module.kind == "module" else ""
        name = source.fresh_name(CONSTANT_ROLE)
        declare(module, f"character(*), parameter{private} :: {name} = '{record}'")
    dissolve(directive)


def _procedure(name: str, scope: Scope, directive: Directive, source: Source) -> Symbol:
    symbol = scope.lookup(name)
    if symbol and "funcResult" in symbol.details and symbol.scope.parent:
        symbol = symbol.scope.parent.lookup(name)
    if symbol is None:
        raise source.error(directive, f"no procedure '{name}' is declared here")
    is_procedure = symbol.kind in ("Subprogram", "ProcEntity")
    if not is_procedure or symbol.is_dummy or "POINTER" in symbol.attributes:
        raise source.error(directive, f"'{name}' is not the name of a specific procedure")
    return symbol


def _prefix(scope: Scope) -> str:
    """How Flang's names for the procedures in a scope start."""
    if scope.kind == "Global" or scope.parent is None:
        return GLOBAL_SCOPE
    if scope.kind == "Module":
        return f"{_prefix(scope.parent)}{'S' if scope.parent.kind == 'Module' else 'M'}{scope.name}"
    return f"{_prefix(scope.parent)}F{'' if scope.kind == 'MainProgram' else scope.name}"


def _name_in_ir(symbol: Symbol) -> str:
    if label := symbol.detail("bindName").split():
        return label[0]
    is_external = "EXTERNAL" in symbol.attributes
    return procedure_name(symbol.name, GLOBAL_SCOPE if is_external else _prefix(symbol.scope))


def _unit_in_ir(unit: Unit, source: Source) -> str:
    outer = source.scope_at(unit).parent
    symbol = outer.lookup(unit.name) if outer and unit.kind != "program" else None
    return _name_in_ir(symbol) if symbol else MAIN_PROGRAM


def _define_condition(condition: str, directive: Directive, owner: Unit, source: Source) -> str:
    """The names in a condition are those that the directive sees, and the caller may not."""
    unit, scope = directive.unit, source.scope_at(directive)
    home: Node = owner
    if owner.kind not in _MODULES and (isinstance(owner.parent, Unit) or owner is unit):
        is_internal = isinstance(owner.parent, Unit) and owner.parent.kind not in _MODULES
        if is_internal or _names(directive)[0] == owner.name:
            home = owner.parent or source.root
    outer = source.scope_at(home) if isinstance(home, Unit) else None
    for name in names_in(condition):
        symbol = scope.lookup(name)
        if symbol is None or symbol.scope is outer or "INTRINSIC" in symbol.attributes:
            continue
        if symbol.scope.kind == "Subprogram" and symbol.scope.name in (unit.name, owner.name):
            raise source.error(directive, f"a condition on the local '{name}' is not supported")
    units = {unit, owner} - {home}
    uses = [n.text for each in units for n in each.body if _is_statement(n, r"use[^=]*(=>.*)?")]
    name = f"{source.fresh_name('when')}_{unit.name[:40]}"
    function: list[Code] = [f"logical function {name}()", uses, use_of_routines(condition)]
    function += f"{name} = {condition}", "end function"
    has_contains = isinstance(home, Unit) and any(isinstance(n, Unit) for n in home.body)
    ends_in_contains = bool(home.body) and _is_statement(home.body[-1], "contains")
    if isinstance(home, Unit) and not has_contains and not ends_in_contains:
        function.insert(0, "contains")
    home.adopt([*home.body, *build(directive, function)])
    return procedure_name(name, _prefix(outer) if outer else GLOBAL_SCOPE)


def _is_statement(node: Node, pattern: str) -> TypeGuard[Statement]:
    return isinstance(node, Statement) and bool(re.fullmatch(pattern, node.outline))


def _device_pointers(directive: Directive, base: Symbol, source: Source) -> list[tuple[int, str]]:
    scopes = (each for each in base.scope.children if each.name == base.name)
    inside = base.details[masked(base.details).rfind("(") :]
    dummies = [each.split()[-1] for each in split(call_of(inside)[1] or "")]
    types = next(scopes, base.scope)
    adjusted: list[tuple[int, str]] = []
    for clause in directive.named("adjust_args"):
        for name in map(squeezed, clause.items) if clause.modifiers != ["nothing"] else ():
            symbol = types.lookup(name) if name in dummies else None
            is_pointer = symbol and symbol.type.endswith("c_ptr)") and not symbol.shape
            if clause.modifiers != ["need_device_ptr"] or not is_pointer:
                message = (
                    "'adjust_args' is supported as 'need_device_ptr' of a scalar 'c_ptr' dummy"
                )
                raise source.error(clause, message)
            adjusted.append((dummies.index(name), name))
    return adjusted


@rule("dispatch")
def mark_dispatch(directive: Directive, source: Source) -> None:
    """Not yet implemented in Flang. A marker call follows the call that is dispatched."""
    known = ("depend", "device", "is_device_ptr", "nocontext", "novariants", "nowait")
    if other := next((each for each in directive.clauses if each.name not in known), None):
        raise source.error(other, f"the '{other.name}' clause is not supported here")
    statement = directive.body[-1] if directive.body else None
    if not statement or not _is_statement(statement, r"call[\w$%()]+|[\w$%()]+=>?[\w$%]+\(\)"):
        raise source.error(directive, "'dispatch' needs a CALL, or an assignment of one function")
    modes = [each for each in ("novariants", "nocontext") if directive.named(each)]
    conditions = [*(directive.value_of(mode) or "" for mode in modes), ""]
    dispatches = source.marks.setdefault("dispatches", [])
    bodies: list[Code] = []
    for mode, twins in zip(
        [*modes, "dispatch"], copies(statement, len(conditions), source), strict=True
    ):
        bodies.append([twins[statement], marker_call(f"dispatch{len(dispatches)}")])
        dispatches.append(" ".join([mode, *_already_on_device(statement, directive)]))
    code = branches(conditions, bodies)
    for clause in directive.named("device"):
        saved = source.fresh_name("device")
        code = [
            "continue; block; use omp_lib, only: omp_get_default_device, omp_set_default_device",
            f"integer :: {saved}(2)",
            f"{saved}(1) = omp_get_default_device(); {saved}(2) = {clause.items[0]}",
            *(f"call omp_set_default_device({saved}(2))", code),
            f"call omp_set_default_device({saved}(1)); end block",
        ]
    waits = " ".join(map(str, directive.named("depend")))
    replace(directive, f"!$omp taskwait {waits}" if waits else (), code)


def _already_on_device(statement: Statement, directive: Directive) -> list[str]:
    """The position or keyword of each argument that `is_device_ptr` lists."""
    arguments = split(call_of(statement.text[masked(statement.text).rfind("(") :])[1] or "")
    halves = [split(squeezed(each), "=") for each in arguments]
    return [
        parts[0] if len(parts) > 1 else str(position)
        for position, parts in enumerate(halves)
        if parts[-1] in directive.variables("is_device_ptr")
    ]


RULES = (record_variant, mark_dispatch)
