"""What a region may run: its own code, and that of every function that it leads to."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from xdsl.dialects.builtin import AnyFloat
from xdsl.ir import Operation

from xomp.dialects import llvm, omp
from xomp.dialects.symbols import Symbols

_UNAWARE_OF_THREADS = re.compile(
    r"_Fortran\w+|llvm\..+|malloc|free|mem(cpy|move|set|cmp)|u?sleep_?|abort|exit|fe\w+"
)


@dataclass
class Reach:
    constructs: list[omp.OpenMPOp] = field(default_factory=list[omp.OpenMPOp])
    routines: set[str] = field(default_factory=set[str])
    """Those of `omp_lib`, by their names in C."""
    is_open: bool = False
    """Whether it calls code from outside the module, which may do anything."""

    @property
    def parallels(self) -> list[omp.ParallelOp]:
        return [op for op in self.constructs if isinstance(op, omp.ParallelOp)]

    @property
    def may_ask_runtime(self) -> bool:
        return self.is_open or bool(self.routines)

    @property
    def may_make_tasks(self) -> bool:
        return self.is_open or any(isinstance(op, omp.TaskOp) for op in self.constructs)


class Reaches:
    """The analysis of one module. It reads a function once, so ask before changing any."""

    def __init__(self, symbols: Symbols) -> None:
        self._symbols = symbols
        self._read: dict[Operation, tuple[list[omp.OpenMPOp], list[llvm.FuncOp]]] = {}

    def of(self, op: Operation) -> Reach:
        reach, pending, seen = Reach(), [op], {op}
        while pending:
            code = pending.pop()
            if isinstance(code, llvm.FuncOp) and not code.body.blocks:
                if code.sym_name.data.startswith("omp_"):
                    reach.routines.add(code.sym_name.data.removesuffix("_"))
                elif not _is_unaware(code):
                    reach.is_open = True
                continue
            constructs, functions = self._contents(code)
            reach.constructs += constructs
            pending += (function for function in functions if function not in seen)
            seen.update(functions)
        return reach

    def callees(self, call: llvm.CallOp) -> list[llvm.FuncOp]:
        if call.callee is None:
            return self._pointed_to
        return [function] if (function := self._function_named_by(call)) else []

    def _contents(self, code: Operation) -> tuple[list[omp.OpenMPOp], list[llvm.FuncOp]]:
        if code not in self._read:
            constructs: list[omp.OpenMPOp] = []
            functions: list[llvm.FuncOp] = []
            for op in (op for region in code.regions for op in region.walk()):
                if isinstance(op, omp.OpenMPOp):
                    constructs.append(op)
                elif isinstance(op, llvm.CallOp):
                    functions += self.callees(op)
                elif function := self._function_named_by(op):
                    functions.append(function)
            self._read[code] = constructs, list(dict.fromkeys(functions))
        return self._read[code]

    def _function_named_by(self, op: Operation) -> llvm.FuncOp | None:
        match op:
            case llvm.CallOp() if op.callee is not None:
                symbol = self._symbols.by_name.get(op.callee.string_value())
            case llvm.AddressOfOp():
                symbol = self._symbols.by_name.get(op.global_name.string_value())
            case _:
                return None
        return symbol if isinstance(symbol, llvm.FuncOp) else None

    @cached_property
    def _pointed_to(self) -> list[llvm.FuncOp]:
        """The functions that a call through a pointer may be of."""
        own = (op for op in self._symbols.module.ops if isinstance(op, llvm.FuncOp | llvm.GlobalOp))
        addresses = (op for top in own for op in top.walk() if isinstance(op, llvm.AddressOfOp))
        return list(dict.fromkeys(filter(None, map(self._function_named_by, addresses))))


def _is_unaware(external: llvm.FuncOp) -> bool:
    """Fortran's runtime, the C library, or mathematics: a function of floating-point values."""
    inputs = external.function_type.inputs.data
    is_mathematics = bool(inputs) and all(isinstance(type, AnyFloat) for type in inputs)
    return is_mathematics or bool(_UNAWARE_OF_THREADS.fullmatch(external.sym_name.data))
