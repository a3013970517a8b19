"""How the source spells the data that an address leads to, such as `bag%items`."""

from xdsl.ir import Attribute, Block, Operation, SSAValue

from xomp.abi.names import variable_name
from xomp.analysis.addresses import Link, trace
from xomp.dialects import fir, omp


def designator(value: SSAValue, *, whole: bool = False) -> str:
    """Subscripts are left out, or with `whole` rule the value out. Empty if it is no user's."""
    components: list[str] = []
    for step in trace(value, Link.VIEW | Link.POINTER | Link.HOLDER):
        op = step.owner
        if isinstance(op, Block):
            # Only a user's mapper declares a name for its element.
            name = "each" if whole and isinstance(op.parent_op(), omp.DeclareMapperOp) else ""
        elif (name := declared_name(op)) == "" and not isinstance(op, fir.DeclareOp):
            if whole and _has_subscripts(op):
                break
            components[:0] = _components(op)
            continue
        return name and "%".join([name, *components])
    return ""


def declared_name(op: Operation) -> str:
    """The user's name for what an op declares or allocates."""
    is_named = isinstance(op, fir.DeclareOp | fir.AllocaOp | fir.AllocMemOp) and op.uniq_name
    return variable_name(is_named.data.removesuffix(".alloc")) if is_named else ""


def _has_subscripts(op: Operation) -> bool:
    match op:
        case fir.CoordinateOp():
            return bool(op.coor)
        case fir.ReboxOp():
            return len(op.operands) > 1
        case _:
            return isinstance(op, fir.ArrayCoorOp | fir.EmboxOp)


def _components(op: Operation) -> list[str]:
    """The components that an op selects. Those of `c_ptr` and its kin are not the user's."""
    names: list[str] = []
    if isinstance(op, fir.CoordinateOp):
        type: Attribute | None = fir.scalar_type(op.ref.type)
        for index in op.indices:
            if isinstance(type, fir.RecordType) and isinstance(index, int):
                name, field = type.fields[index]
                # An extended type holds its parent as a first component of the parent's name.
                parent = field.type_name if isinstance(field, fir.RecordType) else ""
                if index or not parent.endswith(f"T{name}"):
                    names.append(name)
                type = fir.unwrap_sequence(field)
    elif isinstance(op, fir.EmboxOp | fir.ReboxOp | fir.ArrayCoorOp) and op.slice is not None:
        section = op.slice.owner
        for field in section.fields if isinstance(section, fir.SliceOp) else ():
            if isinstance(field.owner, fir.FieldIndexOp):
                names.append(field.owner.field_id.data)
    return [name.rpartition(".")[2] for name in names if not name.startswith("__")]
