"""Splitting a compound directive, by OpenMP's rules for which construct each clause applies to."""

from collections.abc import Iterator

from xomp.frontend.edit import replace
from xomp.frontend.text import base_name
from xomp.frontend.tree import Clause, Directive
from xomp.frontend.vocabulary import TAKERS

_INNERMOST_ONLY = ("allocate", "private", "thread_limit")
_WRITTEN_BACK = ("lastprivate", "linear", "reduction")


def peel(directive: Directive) -> Directive:
    """Gives the outermost construct a directive of its own, and returns that new directive.

    What is left must be a directive too, as `do simd` is and `parallel do` after `distribute` not.
    """
    leaf, *rest = directive.leaves
    outer = Directive(directive.place, leaf, site=directive.site)
    outer.clauses = [new for each in directive.clauses for new in _for_outer(each, directive)]
    outer.marks = [mark for mark in directive.marks if mark.op == f"omp.{leaf}"]
    directive.clauses = [clause for clause in directive.clauses if _applies(clause, rest)]
    if leaf == "target":
        directive.drop("nowait", "depend", "in_reduction")
    directive.marks = [mark for mark in directive.marks if mark not in outer.marks]
    directive.name = " ".join(rest)
    outer.end = directive.end
    outer.body = [directive]
    replace(directive, outer)
    outer.adopt([directive])
    return outer


def peel_to(directive: Directive, *leaves: str) -> None:
    """Peels until the directive starts with one of these constructs."""
    while directive.leaves[0] not in leaves:
        peel(directive)


def _applies(clause: Clause, leaves: list[str]) -> bool:
    if clause.name == "if" and clause.modifiers:
        return clause.modifiers[0] in leaves
    return clause.name not in TAKERS or any(leaf in TAKERS[clause.name] for leaf in leaves)


def _for_outer(clause: Clause, directive: Directive) -> Iterator[Clause]:
    leaf, *rest = directive.leaves
    if not _applies(clause, rest):
        yield clause
    elif clause.name in (*_WRITTEN_BACK, "firstprivate"):
        yield from _for_original(clause, directive)
    elif clause.name in TAKERS and clause.name not in _INNERMOST_ONLY and _applies(clause, [leaf]):
        yield clause


def _for_original(clause: Clause, directive: Directive) -> Iterator[Clause]:
    """The inner construct makes copies. The outer one must give it the original."""
    leaf, *rest = directive.leaves
    is_first = clause.name == "firstprivate"
    taken = directive.variables("map", "has_device_addr", *(["lastprivate"] if is_first else []))
    items = [item for item in clause.items if base_name(item) not in taken]
    if leaf == "teams" and clause.name == "reduction" and rest != ["loop"]:
        yield clause
    elif items and leaf == "target":
        mapped = Clause("map", f"tofrom: {', '.join(items)}", clause.place)
        yield clause.having(items) if is_first else mapped
    elif items and leaf in TAKERS["shared"] and directive.named("default"):
        yield Clause("shared", ", ".join(dict.fromkeys(map(base_name, items))), clause.place)
