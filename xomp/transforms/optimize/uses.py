"""Which symbols of an `llvm` module lead to which, by a call or by an address."""

import re

from xdsl.dialects.builtin import AnyFloat
from xdsl.ir import Operation

from xomp.abi import offload, runtime
from xomp.analysis.call_graph import INDIRECT, callee_of, reachable
from xomp.analysis.structure import descendants, users
from xomp.dialects import llvm
from xomp.dialects.symbols import Symbols

_RUNTIME = re.compile(r"(_Fortran|__kmpc_|__tgt_|omp_|kmp_|llvm\.|fe[a-z]+(except|env|mode)$).*")
_LIBC = ("aligned_alloc", "calloc", "realloc", "memcpy", "memmove", "memset")
_STARTS_THREAD = "pthread_create"


def _is_for_libomp(address: Operation) -> bool:
    """Whether this is the body of a region or a task, which runs where OpenMP says."""
    return all(
        isinstance(user, llvm.CallOp) and callee_of(user).startswith("__kmpc_")
        for user in users(address.results[0])
    )


class Uses:
    def __init__(self, symbols: Symbols) -> None:
        self._symbols = symbols
        self.graph: dict[str, set[str]] = {}
        """What each function or global names. An indirect call leads to all in `escaped`."""
        self.escaped: set[str] = set()
        """The functions whose address the program keeps or passes on."""
        for name, symbol in symbols.by_name.items():
            if isinstance(symbol, llvm.FuncOp | llvm.GlobalOp) and symbol.body.blocks:
                used = map(self._visit, descendants(symbol))
                self.graph[name] = {each for each in used if each is not None}
        self.graph[INDIRECT] = self.escaped

    def _visit(self, op: Operation) -> str | None:
        if isinstance(op, llvm.CallOp):
            return callee_of(op)
        if not isinstance(op, llvm.AddressOfOp):
            return None
        name, holder = op.global_name.string_value(), op.parent_op()
        is_start_up = isinstance(holder, llvm.GlobalOp) and holder.section is not None
        is_function = isinstance(self._symbols.by_name.get(name), llvm.FuncOp)
        if is_function and not is_start_up and not _is_for_libomp(op):
            self.escaped.add(name)
        return name

    def _is_foreign(self, name: str) -> bool:
        """Whether this is a function of someone else's, which might start a thread."""
        function = self._symbols.by_name.get(name)
        if not isinstance(function, llvm.FuncOp) or function.body.blocks:
            return False
        is_ours = name in runtime.SIGNATURES or name in offload.SIGNATURES or name in _LIBC
        inputs = function.function_type.inputs.data
        is_maths = bool(inputs) and all(isinstance(type, AnyFloat) for type in inputs)
        return name == _STARTS_THREAD or not (is_ours or is_maths or _RUNTIME.fullmatch(name))

    def reached_from_outside(self) -> set[str]:
        """What a thread that OpenMP did not start could run.

        Other code can name an external or `bind(C)` procedure, and any whose address it is given.
        """
        if not any(map(self._is_foreign, reachable(self.graph, ["main"]))):
            return set()
        named = (
            name
            for name in self.graph.keys() - {"main"}
            if isinstance(function := self._symbols.by_name.get(name), llvm.FuncOp)
            and function.linkage.linkage.data == "external"
            and not name.startswith("_Q")
        )
        return reachable(self.graph, [*named, *self.escaped])
