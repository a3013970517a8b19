"""`requires` and `error`."""

import re
import sys

from xomp.frontend.constants import with_values
from xomp.frontend.edit import declare, dissolve, replace
from xomp.frontend.modules import requirements
from xomp.frontend.respell.rule import rule
from xomp.frontend.source import Source
from xomp.frontend.text import split, squeezed
from xomp.frontend.tree import Clause, Directive, Unit

_DEFAULT_ORDER = "atomic_default_mem_order"
_ORDERS = ("seq_cst", "acq_rel", "acquire", "release", "relaxed")
_STRING = re.compile(r"""\(*\s*(?:'((?:[^']|'')*)'|"((?:[^"]|"")*)")\s*\)*""")


@rule("requires", symptom="REQUIRES directive with|statements must follow")
def move_requires(directive: Directive, source: Source) -> None:
    """Flang refuses it before IMPLICIT, and after a device construct of an earlier program unit."""
    first = next(each for each in source.root.body if isinstance(each, Unit))
    unit = directive.unit
    dissolve(directive)
    for clause in directive.clauses:
        home = unit if clause.name == _DEFAULT_ORDER else first
        declare(home, Directive(directive.place, "requires", clauses=[clause]))


@rule("atomic", symptom="memory-order must not be")
def weaken_memory_order(directive: Directive, source: Source) -> None:
    """`acq_rel` means `acquire` for a read and `release` for a store, but Flang passes it on."""
    stated = [clause.name for clause in directive.named(*_ORDERS)]
    by_default = f"{_DEFAULT_ORDER}(acq_rel)" in requirements(source)
    if (stated == ["acq_rel"] or (by_default and not stated)) and not directive.named("capture"):
        directive.drop("acq_rel")
        directive.clauses.append(Clause("acquire" if directive.named("read") else "release"))


@rule("error")
def report_error(directive: Directive, source: Source) -> None:
    """Not yet implemented in Flang."""
    time = _choice(directive, "at", ("compilation", "execution"), source)
    is_fatal = _choice(directive, "severity", ("fatal", "warning"), source) == "fatal"
    message = directive.value_of("message") or "'the program has an error directive here'"
    start = f"{source.shown(directive.place)}: {'error' if is_fatal else 'warning'}: "
    if time == "execution":
        quoted = start.replace("'", "''").replace("\n", " ")
        text = f"'{quoted}' // ({message})"
        replace(directive, f"error stop {text}" if is_fatal else f"write (0, '(a)') {text}")
        return
    text = _text_of(with_values(message, directive, source))
    if is_fatal:
        raise source.error(directive, text)
    print(start + text, file=sys.stderr)
    dissolve(directive)


def _choice(directive: Directive, name: str, words: tuple[str, ...], source: Source) -> str:
    """The first word is the default."""
    if (word := squeezed(directive.value_of(name) or words[0])) not in words:
        raise source.error(directive, f"'{name}' must be '{words[0]}' or '{words[1]}'")
    return word


def _text_of(expression: str) -> str:
    """Strings that are joined by `//`. Anything else is shown as it is written."""
    parts = [_STRING.fullmatch(part) for part in split(expression.replace("//", "\0"), "\0")]
    if not all(parts):
        return expression
    texts = ((m[1] or "").replace("''", "'") + (m[2] or "").replace('""', '"') for m in parts if m)
    return "".join(texts).replace("\0", "//")


RULES = (move_requires, weaken_memory_order, report_error)
