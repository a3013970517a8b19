"""`omp-choose-captures`: decides what reaches a kernel as a value and not as mapped storage.

A variable's own descriptor is passed by copy, and the kernel aims it at the device's data. It
often lives on the stack, so an entry for it in the present table would outlive it and collide
with whatever is there next. Only the descriptors of components and of `declare target` variables
are mapped, since device code finds those by address.

`originals.py` decides the same for the originals of private variables.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, UnitAttr
from xdsl.passes import ModulePass

from xomp.analysis.addresses import is_declare_target, optional_variable
from xomp.analysis.map_tree import (
    OPTIONAL,
    MapNode,
    clauses_of,
)
from xomp.dialects import fir, omp
from xomp.dialects.omp import ClauseMapFlags
from xomp.rewrite import Builder, apply_patterns, pattern
from xomp.rewrite.fir_maps import (
    before_map,
)
from xomp.rewrite.maps import editing
from xomp.transforms.maps.originals import capture_privates, spare_inner_privates

_Construct = omp.TargetOp | omp.TargetDataOp | omp.StandaloneDataOp


def _variables(construct: _Construct, b: Builder, *clauses: str) -> Iterator[MapNode]:
    trees = editing(construct, b, *clauses)
    return (tree for tree in trees if isinstance(tree.op.var_ptr.type, fir.AnyReference))


@pattern
def copy_descriptors(construct: _Construct, b: Builder) -> None:
    """A `c_ptr` in `is_device_ptr` goes by copy too."""
    for clause in clauses_of(construct):
        for tree in _variables(construct, b, clause):
            type = tree.op.var_type
            is_descriptor = isinstance(type, fir.BaseBoxType | fir.BoxCharType)
            if ClauseMapFlags.IS_DEVICE_PTR in tree.flags and isinstance(type, fir.RecordType):
                tree.by_copy = True
            elif clause != "map_vars":
                tree.by_copy = is_descriptor
            elif is_descriptor and not is_declare_target(tree.op.var_ptr):
                tree.by_copy = True


@pattern
def mark_optionals(construct: _Construct, b: Builder) -> None:
    for tree in _variables(construct, b):
        if not tree.by_copy or (variable := optional_variable(tree.op.var_ptr)) is None:
            continue
        tree.op.attributes[OPTIONAL] = UnitAttr()
        if variable is not (temporary := tree.op.var_ptr):
            # The temporary of an absent dummy is undefined. Make its address null.
            first = next((child.op for child in tree.children if child.is_pointee), tree.op)
            at = before_map(first, b)
            absent = at.value(fir.AbsentOp, [], temporary.type)
            address = at.select(at.is_present(variable), temporary, absent)
            tree.op.set_clause("var_ptr", [address])
            first.set_clause("var_ptr", [address])


PATTERNS = (copy_descriptors, mark_optionals, capture_privates, spare_inner_privates)


@dataclass(frozen=True)
class ChooseCapturesPass(ModulePass):
    name = "omp-choose-captures"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        apply_patterns(op, PATTERNS)
