"""Which functions call which, in FIR or in `llvm`."""

from collections import Counter
from collections.abc import Iterable, Mapping

from xdsl.dialects.builtin import SymbolRefAttr
from xdsl.ir import Operation

CallGraph = Mapping[str, set[str]]
"""The callees of each function that has a body."""

INDIRECT = ""
"""The callee of a call through a pointer or a binding."""

_CALLS = frozenset({"fir.call", "fir.dispatch", "func.call", "func.call_indirect", "llvm.call"})


def callee_of(call: Operation) -> str:
    callee = call.properties.get("callee")
    return callee.root_reference.data if isinstance(callee, SymbolRefAttr) else INDIRECT


def callees(ops: Iterable[Operation]) -> set[str]:
    return {callee_of(op) for op in ops if op.name in _CALLS}


def reachable(graph: CallGraph, roots: Iterable[str]) -> set[str]:
    """The roots, and all that they call directly or through others."""
    pending = list(roots)
    found = set(pending)
    while pending:
        new = graph.get(pending.pop(), set()) - found
        found |= new
        pending += new
    return found


def reversed_graph(graph: CallGraph) -> CallGraph:
    callers: dict[str, set[str]] = {name: set() for name in graph}
    for caller, called in graph.items():
        for name in called:
            callers.setdefault(name, set()).add(caller)
    return callers


def possibly_recursive(graph: CallGraph) -> set[str]:
    """The functions on or between cycles. An indirect call might be of the caller itself."""
    graph = {name: {c or name for c in called} & graph.keys() for name, called in graph.items()}
    return _behind_cycle(graph) & _behind_cycle(reversed_graph(graph))


def _behind_cycle(graph: CallGraph) -> set[str]:
    """What is left when nodes that no edge enters are removed, again and again."""
    entering = Counter(name for called in graph.values() for name in called)
    removed = [name for name in graph if not entering[name]]
    for node in removed:
        entering.subtract(graph[node])
        removed += (name for name in graph[node] if not entering[name])
    return graph.keys() - removed
