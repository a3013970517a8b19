"""`declare reduction` as plain Fortran, which Flang scopes and writes to `.mod` files for us.

For each of its types, a directive leaves a *probe* in its scope: a pointer of that type, whose name
holds the reduction's identifier. The two procedures that do the work are named after the probe.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple
from zlib import crc32

from xomp.frontend.edit import declarations_start, declare, replace
from xomp.frontend.symbols import Scope, Symbol
from xomp.frontend.text import names_in, split, squeezed
from xomp.frontend.tree import Block, Directive, Node, Statement, Unit

INTRINSICS = ("max", "min", "iand", "ior", "ieor")
_OPERATORS = {"+": "plus", "-": "minus", "*": "times"}
_PROBE = re.compile(r"xomp_r[0-9a-f]{8}(o?)_([\w$]+)")
_TYPE_KEYWORD = re.compile(
    r"(?:integer|real|logical|complex|character)(?:[(*].*)?|double(?:precision|complex)"
    r"|(?:type|class)\(.*"
)
_USE = re.compile(r"use(?:,\w+)?(?:::)?([\w$]+)(?:,.*)?")


class Procedures(NamedTuple):
    """`STEM_start(omp_priv, omp_orig)` and `STEM_combine(omp_out, omp_in)`."""

    stem: str
    scope: str = ""
    """As FIR spells a module, for procedures that may be in another file."""

    @staticmethod
    def named(identifier: str, seed: str, reads_original: bool = False) -> "Procedures":
        digest = crc32(seed.encode(errors="replace"))
        return Procedures(f"xomp_r{digest:08x}{'o' * reads_original}_{_key(identifier)}")

    @property
    def reads_original(self) -> bool:
        return self.stem.partition("_r")[2][8] == "o"


class Declared(NamedTuple):
    """What a directive says for one of its types."""

    type: str
    combiner: str
    initializer: str
    procedures: Procedures


def _key(identifier: str) -> str:
    if identifier in _OPERATORS:
        return f"s{_OPERATORS[identifier]}"
    return f"o{identifier[1:-1]}" if identifier.startswith(".") else f"n{identifier}"


def read_declaration(directive: Directive) -> list[Declared]:
    """Nothing if the directive is malformed."""
    identifier, types, combiner, *_ = [*split(directive.argument or "", ":"), "", "", ""]
    combiner = combiner or directive.value_of("combiner") or ""
    initializer = directive.value_of("initializer") or ""
    if not combiner or not re.fullmatch(r"[-+*]|\.[a-z]+\.|[a-z][\w$]*", squeezed(identifier)):
        return []
    units = [node.name for node in directive.ancestors() if isinstance(node, Unit)]
    declared: list[Declared] = []
    for type in split(types):
        seed = f"{units}{directive.place.line}{type}"
        names = Procedures.named(squeezed(identifier), seed, "omp_orig" in names_in(initializer))
        spelling = type if _TYPE_KEYWORD.fullmatch(squeezed(type)) else f"type({type})"
        declared.append(Declared(spelling, combiner, initializer, names))
    return declared


def leave_probes(directive: Directive) -> None:
    """Replaces a `declare reduction` directive by its probes."""
    home = directive.parent
    assert isinstance(home, Block)
    is_module = isinstance(home, Unit) and home.kind == "module"
    lines: list[str] = []
    for type, _, _, (stem, _) in read_declaration(directive):
        deferred = re.sub(r"\*(?=\s*[,)])", ":", type)
        lines.append(f"{deferred}, pointer{', private' * is_module} :: {stem}")
    name = squeezed((directive.argument or "").partition(":")[0])
    if is_module and _needs_a_symbol(name, home):
        lines.append(f"interface {name}\nend interface")
    if home.body.index(directive) < declarations_start(home):
        replace(directive)
        declare(home, lines)
    else:
        replace(directive, lines)


def _needs_a_symbol(name: str, module: Block) -> bool:
    """An empty generic lets PUBLIC, PRIVATE and USE statements name the reduction."""
    heads = (node.head if isinstance(node, Block) else node for node in module.body)
    others = (
        head.text
        for head in heads
        if isinstance(head, Statement) and not head.outline.startswith(("public", "private"))
    )
    is_name = name[:1].isalpha() and name not in INTRINSICS
    return is_name and not any(name in names_in(text) for text in others)


def original_identifier(identifier: str, scope: Scope) -> str:
    """A USE statement may have renamed it."""
    symbol = scope.lookup(identifier)
    return symbol.name if symbol else identifier


def find_declared(identifier: str, item: Symbol, node: Node, scope: Scope) -> Procedures | None:
    """The reduction that an identifier stands for at a node, for the type of this item."""
    keys = {_key(identifier), _key(original_identifier(identifier, scope))}
    for home in _searched(identifier, node, scope):
        for name, probe in home.symbols.items():
            match = _PROBE.fullmatch(name)
            if match and match[2] in keys and _has_type(item, probe):
                outer = [each.name for each in home.outwards() if each.kind == "Module"][::-1]
                return Procedures(name, "M" + "S".join(outer) if home.kind == "Module" else "")
    return None


def _searched(identifier: str, node: Node, scope: Scope) -> Iterator[Scope]:
    """The scopes around a node, then the module of the identifier, then all that they use."""
    around = [each for each in scope.outwards() if each.parent]
    symbol = scope.lookup(identifier) or scope.lookup(f"operator({identifier})")
    named = [
        use[1]
        for block in node.ancestors()
        for each in block.body
        if isinstance(each, Statement) and (use := _USE.fullmatch(each.outline))
    ]
    found = [*around, *([symbol.scope] if symbol else []), *filter(None, map(scope.module, named))]
    for home in found:
        yield home
        used = (each.details.split()[3] for each in home.symbols.values() if each.kind == "Use")
        found += [each for name in dict.fromkeys(used) if (each := _new(name, scope, found))]


def _new(name: str, scope: Scope, found: list[Scope]) -> Scope | None:
    return None if (module := scope.module(name)) in found else module


def _has_type(item: Symbol, probe: Symbol) -> bool:
    if probe.derived_type or item.derived_type:
        return probe.derived_type is item.derived_type
    if probe.type.startswith("CHARACTER(:"):
        return item.type.startswith("CHARACTER") and item.type[-3:] == probe.type[-3:]
    return re.sub(r"_\d", "", item.type) == re.sub(r"_\d", "", probe.type)
