"""What the parts of an `llvm` program that xomp did not compile could run of the rest."""

import re
from collections.abc import Iterable

from xdsl.ir import Operation

from xomp.abi import offload, runtime
from xomp.abi.names import is_mangled
from xomp.analysis.call_graph import INDIRECT, CallGraph, callee_of, reachable
from xomp.analysis.reach import is_mathematics
from xomp.analysis.structure import users
from xomp.analysis.unit import unit_name
from xomp.dialects import llvm
from xomp.dialects.symbols import symbol_name

_RUNTIME = re.compile(r"(_Fortran|__kmpc_|__tgt_|omp_|kmp_|llvm\.|fe[a-z]+(except|env|mode)$).*")
_LIBC = ("aligned_alloc", "calloc", "realloc", "memcpy", "memmove", "memset")
_STARTS_THREAD = "pthread_create"


def _is_for_libomp(address: Operation) -> bool:
    """Whether this is the body of a region or a task, which runs where OpenMP says."""
    return all(
        isinstance(user, llvm.CallOp) and callee_of(user).startswith("__kmpc_")
        for user in users(address.results[0])
    )


def _escapes(address: Operation) -> bool:
    holder = address.parent_op()
    is_start_up = isinstance(holder, llvm.GlobalOp) and holder.section is not None
    return not is_start_up and not _is_for_libomp(address)


def escaping(graph: CallGraph) -> list[Operation]:
    return [function for address, function in graph.addresses if _escapes(address)]


def led_to(graph: CallGraph, roots: Iterable[Operation]) -> set[str]:
    """All that the roots name. An indirect call leads to each function whose address escapes.

    In a unit it may lead elsewhere too, and then `INDIRECT` is among the names.
    """
    escaped = escaping(graph)

    def after(op: Operation) -> list[Operation]:
        return [*graph.named_in(op), *(escaped if INDIRECT in graph.called_in(op) else ())]

    reached = reachable(roots, after)
    is_open = unit_name(graph.symbols.module) and any(
        INDIRECT in graph.called_in(op) for op in reached
    )
    return {symbol_name(op) or "" for op in reached} | ({INDIRECT} if is_open else set())


def is_foreign(function: Operation) -> bool:
    """Whether this is a function of someone else's, which might start a thread."""
    if not isinstance(function, llvm.FuncOp) or function.body.blocks:
        return False
    name = function.sym_name.data
    is_ours = name in runtime.SIGNATURES or name in offload.SIGNATURES or name in _LIBC
    is_known = is_ours or is_mathematics(function) or _RUNTIME.fullmatch(name)
    return name == _STARTS_THREAD or not is_known


def reached_from_outside(graph: CallGraph) -> set[str]:
    """What a thread that OpenMP did not start could run.

    Other code can name an external or `bind(C)` procedure, and any whose address it is given.
    """
    symbols = graph.symbols
    if not any(is_foreign(symbols[name]) for name in led_to(graph, [symbols["main"]])):
        return set()
    return reached_from_entries(graph)


def reached_from_entries(graph: CallGraph) -> set[str]:
    named = (
        function
        for name, function in graph.functions.items()
        if isinstance(function, llvm.FuncOp) and function.linkage.linkage.data == "external"
        if name != "main" and not is_mangled(name)
    )
    return led_to(graph, [*named, *escaping(graph)])
