"""Forms of `declare target` that Flang refuses."""

from xomp.frontend.edit import dissolve
from xomp.frontend.respell.rule import rule
from xomp.frontend.source import Source
from xomp.frontend.tree import Directive


def _enter(source: Source) -> str:
    return "enter" if source.flang.options.openmp_version >= 52 else "to"


@rule("declare target", clauses="device_type")
def name_own_procedure(directive: Directive, source: Source) -> None:
    """With no list the directive is about the procedure that holds it. Flang wants a list."""
    if not directive.named("to", "enter", "link", "local"):
        directive.add(_enter(source), directive.unit.name)


@rule("declare target", symptom="must be a variable or a procedure|in a DECLARE TARGET directive")
def skip_external_procedures(directive: Directive, source: Source) -> None:
    """Flang takes a procedure that has no interface for a variable. Its definition decides."""
    scope = source.scope_at(directive)
    if directive.argument:
        directive.add(_enter(source), directive.argument)
        directive.argument = None
    if not (lists := directive.named("to", "enter", "link")):
        return
    for clause in lists:
        symbols = ((item, scope.lookup(item)) for item in clause.items)
        kept = (item for item, symbol in symbols if not symbol or symbol.kind != "ProcEntity")
        directive.swap(clause, clause.having(kept))
    if not directive.named("to", "enter", "link"):
        dissolve(directive)


RULES = (name_own_procedure, skip_external_procedures)
