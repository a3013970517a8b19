"""Directives and clauses that only give the compiler a hint, and that Flang refuses."""

from xomp.frontend.edit import dissolve
from xomp.frontend.respell.rule import rule
from xomp.frontend.source import Source
from xomp.frontend.tree import Directive


@rule("assume", "assumes", "declare simd", "nothing")
def drop_hint_directive(directive: Directive, source: Source) -> None:
    """Not yet implemented in Flang. A program means the same without them."""
    dissolve(directive)


@rule(clauses="affinity indirect")
def drop_hint_clause(directive: Directive, source: Source) -> None:
    """Not yet implemented in Flang. In xomp every `declare target` procedure is `indirect`."""
    directive.drop("affinity", "indirect")


RULES = (drop_hint_directive, drop_hint_clause)
