"""Joining the modules of several source files into one, by the rules of a linker.

This happens before lowering, so a kernel may call a `declare target` routine from another file, and
the optimiser sees the whole program.
"""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from itertools import count

from xdsl.dialects.builtin import ArrayAttr, ModuleOp, StringAttr, SymbolRefAttr
from xdsl.dialects.llvm import LinkageAttr
from xdsl.ir import Attribute, Operation

from xomp.abi.layout import size_of
from xomp.abi.names import ENTRY_POINTS
from xomp.dialects.diagnostics import CompileError, place_of
from xomp.dialects.omp import ClauseRequiresAttr
from xomp.dialects.symbols import symbol_name


class Claim(IntEnum):
    """How a symbol competes with another of its name. The higher claim wins."""

    DECLARATION = 0
    TENTATIVE = 1
    """A common block with no initial value; the largest wins."""
    REPEATABLE = 2
    DEFINITION = 3
    LOCAL = 4
    """Competes with nothing: it takes another name."""


_CLAIM_OF_OP = {
    "omp.private": Claim.LOCAL,
    "omp.declare_reduction": Claim.LOCAL,
    "omp.declare_mapper": Claim.LOCAL,
    "fir.local": Claim.LOCAL,
    "fir.declare_reduction": Claim.LOCAL,
    "omp.critical.declare": Claim.REPEATABLE,
    "fir.type_info": Claim.REPEATABLE,
}
_CLAIM_OF_LINKAGE = {
    "internal": Claim.LOCAL,
    "private": Claim.LOCAL,
    "common": Claim.TENTATIVE,
    "available_externally": Claim.DECLARATION,
    **dict.fromkeys(("linkonce", "linkonce_odr", "weak", "weak_odr"), Claim.REPEATABLE),
}


def merge_modules(modules: Sequence[ModuleOp]) -> ModuleOp:
    """Move everything into the first module, and give that."""
    merged, *others = modules
    if not others:
        return merged
    _rename_locals(modules)
    winners: dict[str, Operation] = {}
    for op in [op for module in modules for op in module.ops]:
        name = symbol_name(op)
        if name is not None and (rival := winners.setdefault(name, op)) is not op:
            winners[name] = _resolve(name, rival, op)
    for module in others:
        for op in list(module.ops):
            merged.body.block.add_op(module.body.block.detach_op(op))
        for name, value in module.attributes.items():
            known = merged.attributes.setdefault(name, value)
            if isinstance(known, ClauseRequiresAttr) and isinstance(value, ClauseRequiresAttr):
                merged.attributes[name] = ClauseRequiresAttr(known.data | value.data)
    return merged


def claim_of(op: Operation) -> Claim:
    if op.name in _CLAIM_OF_OP:
        return _CLAIM_OF_OP[op.name]
    has_value = any(name in op.properties for name in ("initVal", "value", "initial_value"))
    if not has_value and not any(region.blocks for region in op.regions):
        return Claim.DECLARATION
    match next(
        filter(None, map(op.get_attr_or_prop, ("linkName", "linkage", "llvm.linkage"))), None
    ):
        case StringAttr(data=linkage) | LinkageAttr(linkage=StringAttr(data=linkage)):
            return _CLAIM_OF_LINKAGE.get(linkage, Claim.DEFINITION)
        case _:
            private = op.get_attr_or_prop("sym_visibility") == StringAttr("private")
            return Claim.LOCAL if private else Claim.DEFINITION


def _size(op: Operation) -> int:
    type = op.properties.get("type") or op.properties.get("global_type")
    return size_of(type) if type and op.name in ("fir.global", "llvm.mlir.global") else 0


def _resolve(name: str, first: Operation, second: Operation) -> Operation:
    """Erase the weaker of two symbols, and give the other."""
    if claim_of(first) == claim_of(second) == Claim.DEFINITION:
        shown = second.attributes.get("fir.bindc_name", StringAttr(name))
        what = "a main program" if name in ENTRY_POINTS else str(shown).replace('"', "'")
        raise CompileError(f"{what} is already defined, at {place_of(first)}", second)
    winner, loser = sorted(
        (first, second),
        key=lambda op: (-claim_of(op), -_size(op) if claim_of(op) == Claim.TENTATIVE else 0),
    )
    if claim_of(loser) == Claim.TENTATIVE and _size(loser) > _size(winner):
        message = f"this common block is larger than its initialised form at {place_of(winner)}"
        raise CompileError(message, loser)
    if marker := loser.attributes.get("omp.declare_target"):
        winner.attributes.setdefault("omp.declare_target", marker)
    loser.detach()
    return winner


def _rename_locals(modules: Sequence[ModuleOp]) -> None:
    symbols = [{name: op for op in m.ops if (name := symbol_name(op))} for m in modules]
    every_name = {name for table in symbols for name in table}
    taken = {name for table in symbols for name, op in table.items() if claim_of(op) != Claim.LOCAL}
    for number, (module, table) in enumerate(zip(modules, symbols, strict=True)):
        renamed: dict[str, str] = {}
        for name, op in table.items():
            if claim_of(op) == Claim.LOCAL and name in taken:
                candidates = (f"{name}.{suffix}" for suffix in count(number))
                renamed[name] = next(fresh for fresh in candidates if fresh not in every_name)
                every_name.add(renamed[name])
                _set_name(op, renamed[name])
            taken.add(name)
        if renamed:
            for op in module.walk():
                for values in op.properties, op.attributes:
                    for key, value in values.items():
                        values[key] = _with_names(value, renamed)


def _set_name(op: Operation, name: str) -> None:
    holder = op.properties if "sym_name" in op.properties else op.attributes
    holder["sym_name"] = StringAttr(name)


def _with_names(value: Attribute, renamed: Mapping[str, str]) -> Attribute:
    if isinstance(value, SymbolRefAttr) and value.root_reference.data in renamed:
        return SymbolRefAttr(renamed[value.root_reference.data], value.nested_references)
    if ArrayAttr.constr().verifies(value):
        return ArrayAttr(_with_names(element, renamed) for element in value)
    return value
