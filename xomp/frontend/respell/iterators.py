"""The `iterator` modifier of a clause, as Fortran loops. Flang implements it nowhere."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from xomp.frontend.edit import Code
from xomp.frontend.source import Source
from xomp.frontend.text import call_of, masked, names_in, split, squeezed
from xomp.frontend.tree import Clause


class Iterator(NamedTuple):
    type: str
    name: str
    first: str
    last: str
    step: str = "1"

    @property
    def has_values(self) -> str:
        """As a Fortran condition."""
        return f"(({self.last}) - ({self.first}) + ({self.step})) / ({self.step}) > 0"


def split_iterators(clause: Clause, source: Source) -> tuple[list[Iterator], Clause]:
    """A clause's iterators, and the clause without them."""
    text = clause.argument or ""
    written = split(text[: max(masked(text).rfind(":"), 0)])
    others = [each for each in written if squeezed(masked(each)).replace("_", "") != "iterator()"]
    lists = [call_of(each)[1] or "" for each in written if each not in others]
    iterators = [_read(each, clause, source) for text in lists for each in split(text)]
    return iterators, clause.having(modifiers=others) if lists else clause


def _read(specifier: str, clause: Clause, source: Source) -> Iterator:
    head, *values = split(specifier, "=")
    bounds = split(values[0], ":") if len(values) == 1 else []
    if len(bounds) not in (2, 3) or not all(bounds):
        message = f"expected 'NAME = FIRST:LAST[:STEP]' in 'iterator', but got '{specifier}'"
        raise source.error(clause, message)
    type, _, name = head.rpartition("::")
    return Iterator(type.strip() or "integer", squeezed(name), *bounds)


def for_each(iterators: Sequence[Iterator], item: str, code: Code) -> Code:
    """Runs code once for each value of the iterators that a list item mentions.

    The others only matter if they have no values, which cancels the whole clause.
    """
    mentioned = set(names_in(item))
    for each in reversed(iterators):
        if each.name in mentioned:
            code = [f"do {each.name} = {each.first}, {each.last}, {each.step}", code, "end do"]
        else:
            code = [f"if ({each.has_values}) then", code, "end if"]
    locals = [f"{each.type} :: {each.name}" for each in iterators if each.name in mentioned]
    return with_locals(locals, code)


def with_locals(declarations: Iterable[str], *code: Code) -> Code:
    """A BLOCK that can stand anywhere: a construct that starts with a BLOCK would end with it."""
    declarations = list(declarations)
    return ["continue", "block", declarations, code, "end block"] if declarations else code
