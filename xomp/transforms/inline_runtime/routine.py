"""What every replacement of a flang-rt routine is given, and how it calls other routines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from xdsl.dialects import func
from xdsl.dialects.builtin import SymbolRefAttr, i32
from xdsl.ir import Attribute, SSAValue

from xomp.dialects import fir, llvm
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder, ptr
from xomp.transforms.inline_runtime.arrays import Array

FATAL_ERROR = "_FortranAReportFatalUserError"
"""Takes a message, the source file and the line."""


class Site(NamedTuple):
    """All that is known of a call. Calls that agree in it share one function."""

    name: str
    types: tuple[Attribute, ...]
    """Of the arguments, before Flang converted them to `!fir.box<none>` and the like."""
    on_gpu: bool


@dataclass(frozen=True)
class Routine:
    """The function that is being written for a site."""

    b: Builder
    site: Site
    arguments: Sequence[SSAValue]

    def array(self, position: int) -> Array:
        return Array.read(self.b, self.arguments[position], self.site.types[position])

    def allocate(self, size: SSAValue) -> SSAValue:
        """Even an empty array gets an address, as null means "not allocated"."""
        return self.b.ask_runtime("malloc", self.b.max(size, 1))

    def call(self, name: str, *arguments: SSAValue) -> None:
        """Calls a subroutine of flang-rt, by the declaration that Flang made, if it made one."""
        b, declared = self.b, self.b.symbols.by_name.get(name)
        if not isinstance(declared, func.FuncOp):
            b.call(name, llvm.LLVMFunctionType([value.type for value in arguments]), arguments)
            return
        operands = list(map(b.cast, arguments, declared.function_type.inputs))
        b.op(fir.CallOp, operands, callee=SymbolRefAttr(name))

    def fail(self, message: str) -> None:
        """Ends the program. The source file and line are the routine's last two arguments."""
        path, line = self.arguments[-2:]
        assert (path.type, line.type) == (ptr, i32)
        self.call(FATAL_ERROR, self.b.string(message), path, line)


class Replacement(NamedTuple):
    pattern: str
    """The names, after `_FortranA`."""
    write: Callable[[Routine], SSAValue | None]
    applies: Callable[[Site, Symbols], bool] = lambda site, symbols: True
    on_cpu: bool = False
    """Whether it is worth having where flang-rt is available."""


def has_known_rank(type: Attribute) -> bool:
    """Whether this is a box that states its rank and declared type."""
    is_typed = fir.box_of(type) is not None and not fir.is_unlimited_polymorphic(type)
    return is_typed and not fir.is_assumed_rank(type)
