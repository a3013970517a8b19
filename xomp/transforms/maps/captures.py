"""`omp-choose-captures`: decides what reaches a kernel as a value and not as mapped storage.

A variable's own descriptor is passed by copy, and the kernel aims it at the device's data. It
often lives on the stack, so an entry for it in the present table would outlive it and collide
with whatever is there next. Only the descriptors of components and of `declare target` variables
are mapped, since device code finds those by address.

`originals.py` decides the same for the originals of private variables.
"""

from collections.abc import Callable
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects import arith
from xdsl.dialects.builtin import ModuleOp, UnitAttr
from xdsl.passes import ModulePass

from xomp.analysis.addresses import attributes_of, is_declare_target, optional_variable
from xomp.analysis.map_tree import (
    MOTION,
    OPTIONAL,
    MapNode,
    clauses_of,
    constructs_with_maps,
    read_trees,
)
from xomp.dialects import fir, omp
from xomp.dialects.omp import ClauseMapFlags
from xomp.dialects.symbols import Symbols
from xomp.rewrite.fir_maps import MapBuilder
from xomp.transforms.maps.originals import capture_privates, spare_inner_privates


def choose_for_variable(tree: MapNode, clause: str, symbols: Symbols) -> None:
    is_descriptor = isinstance(tree.op.var_type, fir.BaseBoxType | fir.BoxCharType)
    if ClauseMapFlags.IS_DEVICE_PTR in tree.flags and isinstance(tree.op.var_type, fir.RecordType):
        tree.by_copy = True
    elif clause != "map_vars":
        tree.by_copy = is_descriptor
    elif not is_declare_target(tree.op.var_ptr):
        tree.by_copy |= is_descriptor
    elif tree.by_copy and ClauseMapFlags.IMPLICIT in tree.flags and tree.name:
        # Flang misses that a member of a `declare target` common block is on the device.
        tree.by_copy = False


def map_strings(tree: MapNode, clause: str, symbols: Symbols) -> None:
    """A string is no scalar to OpenMP, so it is `tofrom` by default. Flang passes it by copy."""
    is_implicit = tree.by_copy and tree.name and tree.flags is ClauseMapFlags.IMPLICIT
    if is_implicit and isinstance(tree.op.var_type, fir.CharacterType):
        is_constant = fir.FortranVariableFlags.INTENT_IN in attributes_of(tree.op.var_ptr)
        tree.by_copy = False
        tree.flags |= ClauseMapFlags.TO if is_constant else MOTION


def mark_optional(tree: MapNode, clause: str, symbols: Symbols) -> None:
    variable = optional_variable(tree.op.var_ptr)
    if variable is None or not tree.by_copy:
        return
    tree.op.attributes[OPTIONAL] = UnitAttr()
    temporary = tree.op.var_ptr
    if variable is not temporary:
        # Flang leaves the temporary of an absent dummy undefined. Make its address null.
        first = next((child.op for child in tree.children if child.is_pointee), tree.op)
        b = MapBuilder(first)
        (absent,) = b.make(fir.AbsentOp, [], temporary.type)
        (address,) = b.insert(arith.SelectOp(b.is_present(variable), temporary, absent))
        tree.op.set_clause("var_ptr", [address])
        first.set_clause("var_ptr", [address])


RULES: tuple[Callable[[MapNode, str, Symbols], None], ...] = (
    choose_for_variable,
    map_strings,
    mark_optional,
)


@dataclass(frozen=True)
class ChooseCapturesPass(ModulePass):
    name = "omp-choose-captures"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        symbols = Symbols(op)
        for construct in constructs_with_maps(op):
            if isinstance(construct, omp.DeclareMapperInfoOp):
                continue
            for clause in clauses_of(construct):
                for tree in read_trees(construct, clause):
                    for rule in RULES if isinstance(tree.op.var_ptr.type, fir.AnyReference) else ():
                        rule(tree, clause, symbols)
            if isinstance(construct, omp.TargetOp):
                capture_privates(construct, symbols)
                spare_inner_privates(construct, symbols)
