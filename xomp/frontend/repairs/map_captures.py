"""Variables that Flang passes to a kernel by copy, although they must be mapped."""

from xomp.analysis.addresses import attributes_of, is_declare_target
from xomp.analysis.map_tree import MOTION
from xomp.dialects import fir, omp
from xomp.dialects.omp import ClauseMapFlags
from xomp.rewrite import Builder, pattern
from xomp.rewrite.maps import editing


@pattern
def map_resident_scalars(target: omp.TargetOp, b: Builder) -> None:
    """Flang misses that a member of a `declare target` common block is on the device."""
    for tree in editing(target, b, "map_vars"):
        is_implicit = tree.by_copy and tree.name and ClauseMapFlags.IMPLICIT in tree.flags
        if is_implicit and is_declare_target(tree.op.var_ptr):
            tree.by_copy = False


@pattern
def map_strings(target: omp.TargetOp, b: Builder) -> None:
    """A string is no scalar to OpenMP, so it is `tofrom` by default."""
    for tree in editing(target, b, "map_vars"):
        is_implicit = tree.by_copy and tree.name and tree.flags is ClauseMapFlags.IMPLICIT
        if is_implicit and isinstance(tree.op.var_type, fir.CharacterType):
            is_constant = fir.FortranVariableFlags.INTENT_IN in attributes_of(tree.op.var_ptr)
            tree.by_copy = False
            tree.flags |= ClauseMapFlags.TO if is_constant else MOTION


PATTERNS = (map_resident_scalars, map_strings)
