"""Kinds of list item that Flang refuses or mishandles in a clause."""

from collections.abc import Iterator

from xomp.frontend.edit import replace
from xomp.frontend.respell.rule import rule
from xomp.frontend.source import Source
from xomp.frontend.symbols import Symbol
from xomp.frontend.text import base_name, call_of, split, squeezed
from xomp.frontend.tree import Clause, Directive
from xomp.frontend.vocabulary import DATA_SHARING

_UNNAMED = {"POINTER", "PRIVATE"}


@rule(clauses=" ".join((*DATA_SHARING, "copyin", "copyprivate", "to", "from", "use_device_addr")))
def list_common_members(directive: Directive, source: Source) -> None:
    """Flang mixes up the common blocks of one directive, and crashes on one that moves."""
    # A block is placed on a device whole, since another procedure may lay it out differently.
    if directive.name in ("declare target", "target data", "target enter data", "target exit data"):
        return
    blocks = [item for clause in directive.clauses for item in clause.items if item[:1] == "/"]
    for clause in [each for each in directive.clauses if set(each.items) & set(blocks)]:
        scope = source.scope_at(directive)
        members = (scope.common_block(squeezed(i)) if i in blocks else () for i in clause.items)
        pairs = zip(members, clause.items, strict=True)
        directive.swap(clause, clause.having(n for names, i in pairs for n in names or [i]))


def _triplets(part: str) -> list[str]:
    return [each for each in split(call_of(part)[1] or "") if len(split(each, ":")) == 3]


def _through_associate(directive: Directive, source: Source, lengths: dict[str, int]) -> None:
    """Gives the first parts of some items of `target update` a name of their own."""
    selectors: list[str] = []

    def shortened(item: str) -> str:
        if not (length := lengths.get(item)):
            return item
        parts = split(item, "%")
        name = source.alias(base_name(parts[length - 1]))
        selectors.append(f"{name} => {'%'.join(parts[:length])}")
        return "%".join([name, *parts[length:]])

    for clause in directive.named("to", "from") if lengths else ():
        directive.swap(clause, clause.having(map(shortened, clause.items)))
    if selectors:
        replace(directive, f"associate ({', '.join(selectors)})", directive, "end associate")


def _moved(directive: Directive) -> dict[str, list[str]]:
    return {i: split(i, "%") for clause in directive.named("to", "from") for i in clause.items}


@rule("target update")
def name_strided_sections(directive: Directive, source: Source) -> None:
    """Flang refuses a stride. It does describe an associate name that has one."""
    items = _moved(directive).items()
    strided = {item: len(parts) for item, parts in items if any(map(_triplets, parts))}
    _through_associate(directive, source, strided)


@rule("target update", symptom="at least one of to or from map types must be specified")
def name_indirect_parents(directive: Directive, source: Source) -> None:
    """For `x%a%b`, with `a` allocatable or a pointer, Flang makes up a map of `a` with no type."""
    items = _moved(directive).items()
    _through_associate(directive, source, {i: len(parts) - 1 for i, parts in items if parts[2:]})


def _components(item: str, symbol: Symbol) -> Iterator[tuple[str, Symbol]]:
    """The parts of an item, down to those that are no plain records."""
    record = None if symbol.shape or symbol.has_descriptor else symbol.derived_type
    if record is None:
        yield item, symbol
    for each in record.components() if record else ():
        yield from _components(f"{item}%{each.name}", each)


@rule("target", clauses="map", symptom="Segmentation fault")
def map_nested_records_in_parts(directive: Directive, source: Source) -> None:
    """Flang crashes as it adds the allocatables of a mapped component to a kernel's maps."""
    scope = source.scope_at(directive)
    is_complete = True
    as_written = directive.named("map", "device")
    for clause in directive.named("map"):
        items: list[str] = []
        for item in clause.items:
            path = scope.parts_of(item)
            parts = dict(_components(item, path[-1])) if path[1:] else {}
            if (
                not any("ALLOCATABLE" in each.attributes for each in parts.values())
                or item in parts
            ):
                items.append(item)
                continue
            # To name a pointer would map its target too.
            named = [part for part, each in parts.items() if not each.attributes & _UNNAMED]
            items += named
            is_complete &= len(named) == len(parts)
        directive.swap(clause, clause.having(items))
    if not is_complete:
        if directive.named("nowait", "depend", "if"):
            message = "Flang crashes on this map of a nested record; map it with 'target data'"
            raise source.error(directive, message)
        data = Directive(directive.place, "target data", clauses=as_written)
        replace(directive, data, directive, "!$omp end target data")


@rule("target", symptom="may not appear on both")
def hide_other_directives_maps(directive: Directive, source: Source) -> None:
    """Flang remembers on a variable how other directives map or share it, and holds that against a
    kernel's clauses. An attribute statement in a BLOCK makes a new symbol for the same variable."""
    scope = source.scope_at(directive)
    found = {name: scope.lookup(name) for name in directive.variables(*DATA_SHARING)}
    symbols = {n: s for n, s in found.items() if s and s.is_variable and s.kind != "AssocEntity"}
    if symbols and not {"teams", "parallel"} & set(directive.leaves):
        # The BLOCK must not be the first to mention a variable, or it would be the BLOCK's.
        mentions = (
            f"if (.false.) print *, kind({name})"
            for name, symbol in symbols.items()
            if "Implicit" in symbol.attributes and not symbol.derived_type
        )
        renewed = ["block", f"asynchronous :: {', '.join(symbols)}", directive, "end block"]
        replace(directive, "continue", mentions, renewed)


@rule("target", clauses="is_device_ptr", symptom="in IS_DEVICE_PTR clause must be of type C_PTR")
def address_device_arrays(directive: Directive, source: Source) -> None:
    """OpenMP takes `is_device_ptr` of anything but a `c_ptr` as `has_device_addr`; Flang not."""
    scope = source.scope_at(directive)
    for clause in directive.named("is_device_ptr"):
        types = {
            item: symbol.derived_type for item in clause.items if (symbol := scope.lookup(item))
        }
        others = [i for i, type in types.items() if not type or type.name != "__builtin_c_ptr"]
        pointers = clause.having(item for item in clause.items if item not in others)
        directive.swap(clause, pointers, Clause("has_device_addr", ", ".join(others), clause.place))


RULES = (
    list_common_members,
    name_strided_sections,
    name_indirect_parents,
    map_nested_records_in_parts,
    hide_other_directives_maps,
    address_device_arrays,
)
