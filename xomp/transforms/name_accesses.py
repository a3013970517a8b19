"""Records which variable each access is to, while FIR still says so.

After code generation an access is an address. The checker needs `bag%items`, so this pass
follows each address back through its subscripts, components and descriptors to a declaration,
and wraps the op's location in that name: `loc("bag%items"("a.f90":12:3))`. An op with several
addresses, such as a call, gets a name for each operand, with commas between.
"""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, NameLoc, StringAttr
from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.passes import ModulePass

from xomp.dialects import fir

_NAMED_OPERANDS: dict[str, tuple[int, ...]] = {
    "fir.load": (0,),
    "fir.store": (1,),
    "fir.copy": (1, 0),
    "fir.freemem": (0,),
    "fir.save_result": (1,),
    "fir.char_convert": (0,),
    "omp.atomic.read": (0,),
    "omp.atomic.write": (0,),
    "omp.atomic.update": (0,),
    "llvm.intr.memcpy": (0, 1),
    "llvm.intr.memmove": (0, 1),
    "llvm.intr.memset": (0,),
}
"""The addresses that each op accesses, in the order in which its `llvm` ops take them."""

_VIEWS = (
    *("fir.array_coor", "fir.coordinate_of", "fir.convert", "fir.volatile_cast", "fir.load"),
    *("fir.embox", "fir.rebox", "fir.rebox_assumed_rank", "fir.box_addr", "fir.box_offset"),
    *("fir.emboxchar", "fir.unboxchar", "fir.pack_array"),
)
"""Ops whose result leads to the same variable as their first operand, or to a part of it."""


@dataclass(frozen=True)
class NameAccessesPass(ModulePass):
    """Puts the user's name for the data into the location of each access, allocation and call."""

    name = "fir-name-accesses"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        designators = _Designators()
        for inner in op.walk():
            if not isinstance(inner.location, NameLoc) and any(names := designators.of_op(inner)):
                inner.location = NameLoc(StringAttr(",".join(names)), inner.location)


class _Designators:
    def __init__(self) -> None:
        self._known: dict[SSAValue, str] = {}

    def of_op(self, op: Operation) -> list[str]:
        match op:
            case fir.CallOp():
                names = [self.of(argument) for argument in op.arguments]
                return names if len(names) > 1 else [*names, ""]
            case fir.AllocaOp() | fir.AllocMemOp():
                return [_allocated_name(op)]
            case _:
                return [self.of(op.operands[index]) for index in _NAMED_OPERANDS.get(op.name, ())]

    def of(self, value: SSAValue) -> str:
        if value not in self._known:
            self._known[value] = self._find(value)
        return self._known[value]

    def _find(self, value: SSAValue) -> str:
        op = value.owner
        if isinstance(op, Block):
            return ""
        if isinstance(op, fir.DeclareOp):
            return _source_name(op.uniq_name.data)
        if isinstance(op, fir.AllocaOp):
            return _allocated_name(op) or self._of_temporary_box(op)
        is_value = op.name == "fir.load" and not _leads_on(value.type) and not _reads_c_pointer(op)
        if op.name not in _VIEWS or is_value:
            return ""
        base = self.of(op.operands[0])
        return "%".join([base, *_components(op)]) if base else ""

    def _of_temporary_box(self, op: fir.AllocaOp) -> str:
        """Flang passes a descriptor to its runtime by way of a copy."""
        stores = [use.operation for use in op.res.uses if isinstance(use.operation, fir.StoreOp)]
        if not _leads_on(op.in_type):
            return ""
        self._known[op.res] = ""
        names = {self.of(store.value) for store in stores}
        return names.pop() if len(names) == 1 else ""


def _leads_on(type: Attribute) -> bool:
    """Whether a loaded value is itself the way to a variable's data."""
    return isinstance(type, fir.BaseBoxType | fir.AnyReference | fir.BoxCharType)


def _reads_c_pointer(load: Operation) -> bool:
    field = load.operands[0].owner
    record = fir.scalar_type(field.ref.type) if isinstance(field, fir.CoordinateOp) else None
    return isinstance(record, fir.RecordType) and record.type_name.endswith("__builtin_c_ptr")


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


def _allocated_name(op: fir.AllocaOp | fir.AllocMemOp) -> str:
    return _source_name(op.uniq_name.data.removesuffix(".alloc")) if op.uniq_name else ""


def _source_name(unique: str) -> str:
    """`_QMfluidFstepEdensity` is `density`. A name with a dot in it is the compiler's."""
    name = unique.rpartition("E")[2].removeprefix("C")
    return name if unique.startswith("_Q") and "E" in unique and "." not in name else ""
