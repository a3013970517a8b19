"""Narrows `tofrom` to `to` for a variable that its kernel only reads."""

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, SSAValue
from xdsl.passes import ModulePass

from xomp import MapNode, fir, omp, read_trees

Flags = omp.ClauseMapFlags
READERS = fir.LoadOp | fir.DeclareOp | fir.ArrayCoorOp | fir.BoxAddrOp | fir.BoxDimsOp
CALLS = fir.CallOp | fir.DispatchOp


def is_only_read(value: SSAValue) -> bool:
    """Whether no use of an address, or of one derived from it, could write."""
    if not isinstance(value.type, fir.AnyReference | fir.BaseBoxType):
        return True
    users = [use.operation for use in value.uses]
    return all(isinstance(op, READERS) and all(map(is_only_read, op.results)) for op in users)


def has_one_name(tree: MapNode) -> bool:
    """Whether this is a variable of intrinsic type that Fortran lets nothing else overlap."""
    variable = tree.op.var_ptr.owner
    return (
        isinstance(variable, fir.DeclareOp)
        and isinstance(variable.memref.owner, Block | fir.AllocaOp | fir.AddrOfOp)
        and not isinstance(fir.scalar_type(variable.res.type), fir.RecordType)
        and not (variable.fortran_attrs and {"pointer", "target"} & variable.fortran_attrs.data)
    )


class NarrowMaps(ModulePass):
    name = "narrow-maps"

    def apply(self, ctx, op: ModuleOp) -> None:
        for target in [inner for inner in op.walk() if isinstance(inner, omp.TargetOp)]:
            trees = [tree for tree in read_trees(target) if not tree.by_copy or tree.children]
            separate = {tree.op.var_ptr for tree in trees if has_one_name(tree)}
            if len(separate) < len(trees) or any(isinstance(o, CALLS) for o in target.walk()):
                continue
            inside = dict(zip(target.map_vars, target.block_args("map_vars"), strict=True))
            for tree in trees:
                is_tofrom = tree.data.flags & ~Flags.IMPLICIT == Flags.TO | Flags.FROM
                if is_tofrom and is_only_read(inside[tree.op.omp_ptr]):
                    tree.data.flags &= ~Flags.FROM
