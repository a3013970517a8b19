"""Writes the procedures that start and combine a reduction's copies, one element at a time."""

import re
from collections.abc import Iterator

from xomp.frontend.declared_reductions import Declared, Procedures, leave_probes, read_declaration
from xomp.frontend.edit import build, declare
from xomp.frontend.respell.rule import rule
from xomp.frontend.source import Source
from xomp.frontend.text import masked, names_in, squeezed
from xomp.frontend.tree import Block, Directive, Interface, Node, Statement, Unit

_NUMBERS = ("INTEGER", "REAL", "COMPLEX")
_PICK = "if (omp_in {} omp_out .or. omp_out /= omp_out) omp_out = omp_in"
_BUILT_IN = {
    # The types that it takes, its neutral element, and its combiner.
    "+": (_NUMBERS, "0", "omp_out = omp_out + omp_in"),
    "*": (_NUMBERS, "1", "omp_out = omp_out * omp_in"),
    "max": (_NUMBERS[:2], "-huge(omp_priv) - 1", _PICK.format(">")),
    "min": (_NUMBERS[:2], "huge(omp_priv)", _PICK.format("<")),
    "iand": (_NUMBERS[:1], "-1", "omp_out = iand(omp_out, omp_in)"),
    "ior": (_NUMBERS[:1], "0", "omp_out = ior(omp_out, omp_in)"),
    "ieor": (_NUMBERS[:1], "0", "omp_out = ieor(omp_out, omp_in)"),
    ".and.": (("LOGICAL",), ".true.", "omp_out = omp_out .and. omp_in"),
    ".or.": (("LOGICAL",), ".false.", "omp_out = omp_out .or. omp_in"),
    ".eqv.": (("LOGICAL",), ".true.", "omp_out = omp_out .eqv. omp_in"),
    ".neqv.": (("LOGICAL",), ".false.", "omp_out = omp_out .neqv. omp_in"),
}
_WITHOUT_INITIALIZER = {
    "integer|real|complex|double": "omp_priv = 0",
    "logical": "omp_priv = .false.",
    "character": "omp_priv = ''",
}
_CONSTANT = re.compile(
    r"(?:use|import|external|intrinsic)[^=]*(?:=>.*)?|parameter\(\)|.*,parameter\b.*::.*"
)
_DEFINITION = re.compile(r"type(?!is\(\))(?:,.*::|::)?[\w$]+(?:\(\))?|enum,bind\(\)")


def is_built_in(identifier: str) -> bool:
    return identifier in _BUILT_IN or identifier == "-"


def built_in(identifier: str, type: str, user: Directive) -> Procedures | None:
    """The procedures of one of OpenMP's own reductions, if it takes this type."""
    types, neutral, combiner = _BUILT_IN.get(identifier, ((), "", ""))
    if not type.startswith(types):
        return None
    host = _host(user)
    names = Procedures.named(identifier, f"{host.name}{host.place.line}{type}")
    if not any(isinstance(unit, Unit) and unit.name.startswith(names.stem) for unit in host.body):
        declared = Declared(type, combiner, f"omp_priv = {neutral}", names)
        write_procedures(declared, user, ["intrinsic huge, iand, ior, ieor"])
    return names


def write_procedures(declared: Declared, origin: Node, preamble: list[str]) -> None:
    """Adds them to the nearest unit around `origin` that can contain procedures."""
    type, combiner, initializer, (stem, _) = declared
    host = _host(origin)
    prefix = host.head.outline.rpartition(host.kind)[0] if host.head else ""
    pure = "pure " * bool(re.search("pure|elemental", prefix) and "impure" not in prefix)
    defaults = (
        text for types, text in _WITHOUT_INITIALIZER.items() if re.match(types, squeezed(type))
    )
    has_part = any(isinstance(node, Unit) for node in host.body) or _is_contains(host.body[-1])
    added = [] if has_part else build(origin, "contains")
    for role, dummies, action in (
        ("start", "omp_priv, omp_orig", initializer or next(defaults, "continue")),
        ("combine", "omp_out, omp_in", combiner),
    ):
        head = Statement(origin.place, f"{pure}subroutine {stem}_{role}({dummies})")
        tail = Statement(origin.place, "end subroutine")
        unit = Unit(origin.place, head, tail, kind="subroutine", name=f"{stem}_{role}")
        unit.adopt(
            build(origin, preamble, f"{type}, intent(inout) :: {dummies}", _statement(action))
        )
        added.append(unit)
    host.adopt([*host.body, *added])
    if host.kind == "module":
        declare(host, f"private :: {stem}_start, {stem}_combine")


def _is_contains(node: Node) -> bool:
    return isinstance(node, Statement) and node.outline == "contains"


def _statement(action: str) -> str:
    """A directive calls a subroutine without the keyword."""
    is_whole = action == "continue" or "=" in masked(action) or re.match(r"(?i)call\s", action)
    return action if is_whole else f"call {action}"


def _host(node: Node) -> Unit:
    unit = node.unit
    outer = unit.parent
    is_internal = isinstance(outer, Unit) and outer.kind not in ("module", "submodule")
    return unit.unit if is_internal else unit


def _constants(block: Block) -> Iterator[str]:
    """The statements of a scope that a reduction can depend on: all but its variables and code."""
    is_in_definition = False
    for node in block.body:
        if isinstance(node, Interface):
            yield from _text_of(node)
        elif isinstance(node, Statement):
            is_in_definition |= bool(_DEFINITION.fullmatch(node.outline))
            if is_in_definition or _CONSTANT.fullmatch(node.outline):
                yield node.text
            is_in_definition &= not node.outline.startswith(("endtype", "endenum"))


def _text_of(node: Node) -> Iterator[str]:
    if isinstance(node, Statement):
        yield node.text
    elif isinstance(node, Block):
        for part in (node.head, *node.body, node.tail):
            yield from _text_of(part) if part else ()


def _save_for_internal_procedures(directive: Directive) -> None:
    """They can then reach the main program's variables from a recipe. Those are saved anyway."""
    host = _host(directive)
    internal = {unit.name for unit in host.body if isinstance(unit, Unit)}
    is_called = not internal.isdisjoint(names_in(str(directive)))
    if host.kind == "program" and is_called and all(s.outline != "save" for s in host.statements()):
        declare(host, "save")


@rule("declare reduction")
def declare_as_procedures(directive: Directive, source: Source) -> None:
    """Flang confuses reductions that share a name, and refuses most types and those of modules."""
    if not (declarations := read_declaration(directive)):
        raise source.error(directive, "expected 'declare reduction(identifier : types : combiner)'")
    scopes = [node for node in directive.ancestors() if isinstance(node, Block)]
    if not any(isinstance(node, Interface) for node in scopes):
        # A BLOCK or an internal procedure contains no procedures, so its host has to.
        inner = scopes[: scopes.index(_host(directive))][::-1]
        preamble = [text for scope in inner for text in _constants(scope)]
        preamble.sort(key=lambda text: not re.match(r"(?i)use\b", text))
        for declared in declarations:
            write_procedures(declared, directive, preamble)
        _save_for_internal_procedures(directive)
    leave_probes(directive)


RULES = (declare_as_procedures,)
