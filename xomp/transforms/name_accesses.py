"""Records which variable each access is to, while FIR still says so.

After code generation an access is an address. The checker needs `bag%items`, so this pass
follows each address back through its subscripts, components and descriptors to a declaration,
and wraps the op's location in that name: `loc("bag%items"("a.f90":12:3))`. An op with several
addresses, such as a call, gets a name for each operand, with commas between.
"""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, NameLoc, StringAttr
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from xomp.analysis.designators import declared_name, designator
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


@dataclass(frozen=True)
class NameAccessesPass(ModulePass):
    """Puts the user's name for the data into the location of each access, allocation and call."""

    name = "fir-name-accesses"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for inner in op.walk():
            if not isinstance(inner.location, NameLoc) and any(names := _names(inner)):
                inner.location = NameLoc(StringAttr(",".join(names)), inner.location)


def _names(op: Operation) -> list[str]:
    match op:
        case fir.CallOp():
            names = [designator(argument) for argument in op.arguments]
            return names if len(names) > 1 else [*names, ""]
        case fir.AllocaOp() | fir.AllocMemOp():
            return [declared_name(op)]
        case _:
            return [designator(op.operands[index]) for index in _NAMED_OPERANDS.get(op.name, ())]
