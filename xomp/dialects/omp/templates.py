r"""The language in which ops and clauses state their syntax. A template looks like what it prints.

| In a template | Stands for |
| --- | --- |
| `$x` | the operands, property or region `x`; a unit property has no text of its own |
| `$type(x)` | the types of the operands or result `x` |
| `$arg(x)` | the region arguments that stand for the operands `x` |
| `$int(x)`, `$symbol(x)`, ... | the property `x` in one of the spellings of `spellings.py` |
| `[...]` | an optional part, printed if one of its fields is set |
| `{...}` | a comma-separated list, whose n-th item shows the n-th element of each field |
| `$clauses` | the op's clauses, which may come in any order |
| `$attributes` | a dictionary of attributes, and of properties that nothing else has printed |
| `\[`, `\{`, ... | the character itself |
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from xomp.dialects.omp.base import OpenMPOp


class Text(NamedTuple):
    """Keywords and punctuation, spaced as they print."""

    text: str
    tokens: tuple[str, ...]


class Field(NamedTuple):
    name: str
    directive: str = ""


class Maybe(NamedTuple):
    parts: "Template"


class Each(NamedTuple):
    parts: "Template"


Part = Text | Field | Maybe | Each
Template = tuple[Part, ...]

_PIECE = re.compile(r"\$(\w+)(?:\((\w+)\))?|([][{}])|((?:\\.|[^][{}$\\])+)")
_TOKEN = re.compile(r"\w+|->|\S")


@cache
def compile_template(source: str) -> Template:
    open_groups: list[list[Part]] = [[]]
    for word, argument, bracket, text in _PIECE.findall(source):
        if bracket in ("[", "{"):
            open_groups.append([])
        elif bracket:
            parts = tuple(open_groups.pop())
            open_groups[-1].append(Maybe(parts) if bracket == "]" else Each(parts))
        elif word:
            open_groups[-1].append(Field(argument, word) if argument else Field(word))
        else:
            text = text.replace("\\", "")
            open_groups[-1].append(Text(text, tuple(_TOKEN.findall(text))))
    (template,) = open_groups
    return tuple(template)


@cache
def clauses_of(kind: type[OpenMPOp]) -> dict[str, Template]:
    """An op's clauses by keyword, in MLIR's order: those that bind region arguments come last."""
    sources: dict[str, str] = {}
    for source in kind.clause_templates():
        sources.setdefault(_TOKEN.findall(source)[0], source)

    def rank(keyword: str) -> int:
        bound = enumerate(kind.bound_clauses())
        return next((rank for rank, name in bound if f"$arg({name})" in sources[keyword]), -1)

    return {keyword: compile_template(sources[keyword]) for keyword in sorted(sources, key=rank)}


def required_fields(template: Template) -> Iterator[Field]:
    """The fields of a template that are not in an optional part of it."""
    for part in template:
        if isinstance(part, Field):
            yield part
        elif isinstance(part, Each):
            yield from required_fields(part.parts)
