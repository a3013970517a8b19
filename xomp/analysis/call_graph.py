"""Which symbols lead to which, by a call or by a name, in FIR or in `llvm`."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TypeVar

from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp, SymbolRefAttr
from xdsl.ir import Operation

from xomp.analysis.references import named_by
from xomp.analysis.structure import descendants
from xomp.dialects import llvm, omp
from xomp.dialects.symbols import Symbols

INDIRECT = ""
"""The callee of a call through a pointer or a binding."""

_CALLS = frozenset({"fir.call", "fir.dispatch", "func.call", "func.call_indirect", "llvm.call"})
_Node = TypeVar("_Node", bound=Hashable)


def callee_of(call: Operation) -> str:
    callee = call.properties.get("callee")
    return callee.root_reference.data if isinstance(callee, SymbolRefAttr) else INDIRECT


def evident_callee(op: Operation) -> str | None:
    """The function that an `llvm.call` names, or whose address it is given directly."""
    if not isinstance(op, llvm.CallOp):
        return None
    if op.callee is not None:
        return callee_of(op)
    source = op.operands[0].owner
    return source.global_name.root_reference.data if isinstance(source, llvm.AddressOfOp) else None


def callees(ops: Iterable[Operation]) -> set[str]:
    return {callee_of(op) for op in ops if op.name in _CALLS}


def reachable(roots: Iterable[_Node], after: Callable[[_Node], Iterable[_Node]]) -> list[_Node]:
    """The roots, and all that comes after them directly or through others."""
    found = dict.fromkeys(roots)
    pending = list(found)
    while pending:
        new = dict.fromkeys(node for node in after(pending.pop()) if node not in found)
        found |= new
        pending += new
    return list(found)


class CallGraph:
    """Reads a symbol when it is first asked about, so ask before changing any."""

    def __init__(
        self,
        module: ModuleOp | Symbols,
        inside: Callable[[Operation], Iterable[Operation]] = lambda op: (op, *descendants(op)),
    ) -> None:
        """`inside` gives the ops of a symbol that count."""
        self.symbols = module if isinstance(module, Symbols) else Symbols(module)
        self._ops = inside
        self.named_in: Callable[[Operation], list[Operation]] = cache(self._named_in)
        """The symbols that some code names: functions, globals, recipes, descriptions of types."""
        self.called_in: Callable[[Operation], set[str]] = cache(self._called_in)

    def _called_in(self, code: Operation) -> set[str]:
        return callees(self._ops(code))

    def _named_in(self, code: Operation) -> list[Operation]:
        names = (name for op in self._ops(code) for name in named_by(op, self.symbols))
        return [self.symbols[name] for name in dict.fromkeys(names) if name in self.symbols]

    @cached_property
    def functions(self) -> dict[str, Operation]:
        """Those that have a body."""
        named = self.symbols.by_name.items()
        return {name: op for name, op in named if _is_function(op) and op.regions[0].blocks}

    def needed_by(self, *roots: Operation) -> list[Operation]:
        """The roots, and the symbols that they name, directly or through others."""
        return reachable(roots, self.named_in)

    def may_run(self, code: Operation) -> list[Operation]:
        """Some code, and the functions that it may call or pass on, also through pointers."""

        def after(op: Operation) -> Iterator[Operation]:
            yield from filter(_is_function, self.named_in(op))
            yield from self.pointed_to if INDIRECT in self.called_in(op) else ()

        return reachable([code], after)

    def called_from(self, names: Iterable[str]) -> set[str]:
        """The functions themselves, and those that their calls by name lead to."""
        return set(reachable(names, lambda name: self._callees.get(name, ())))

    def calling(self, names: Iterable[str]) -> set[str]:
        """The functions themselves, and those whose calls by name lead to them."""
        return set(reachable(names, lambda name: self._callers.get(name, ())))

    @cached_property
    def recursive(self) -> set[str]:
        """The functions on or between cycles. An indirect call might be of the caller itself."""
        edges = self._callees.items()
        graph = {
            name: {c or name for c in called} & self.functions.keys() for name, called in edges
        }
        return _behind_cycle(graph) & _behind_cycle(_reversed(graph))

    @cached_property
    def addresses(self) -> list[tuple[llvm.AddressOfOp, llvm.FuncOp]]:
        """In `llvm`, each op that takes the address of a function."""
        tops = (op for op in self.symbols.module.ops if not isinstance(op, ModuleOp))
        ops = (op for top in tops for op in self._ops(top) if isinstance(op, llvm.AddressOfOp))
        pairs = ((op, self.symbols.by_name.get(op.global_name.string_value())) for op in ops)
        return [(op, function) for op, function in pairs if isinstance(function, llvm.FuncOp)]

    @cached_property
    def pointed_to(self) -> list[llvm.FuncOp]:
        """In `llvm`, the functions that a call through a pointer may be of."""
        return list(dict.fromkeys(function for _, function in self.addresses))

    @cached_property
    def _callees(self) -> dict[str, set[str]]:
        return {name: self.called_in(op) for name, op in self.functions.items()}

    @cached_property
    def _callers(self) -> dict[str, set[str]]:
        return _reversed(self._callees)


@dataclass
class DeviceCode:
    """The target regions and all that they need, found when it is first asked for."""

    found: set[Operation] | None = None

    def holds(self, op: Operation | None, symbols: Symbols) -> bool:
        if self.found is None:
            roots = (
                each
                for each in symbols.module.walk()
                if isinstance(each, omp.TargetOp) or "omp.declare_target" in each.attributes
            )
            self.found = set(CallGraph(symbols).needed_by(*roots))
        return op is not None and (op in self.found or self.holds(op.parent_op(), symbols))


def _is_function(op: Operation) -> bool:
    return isinstance(op, func.FuncOp | llvm.FuncOp)


def _reversed(graph: Mapping[str, set[str]]) -> dict[str, set[str]]:
    callers: dict[str, set[str]] = {name: set() for name in graph}
    for caller, called in graph.items():
        for name in called:
            callers.setdefault(name, set()).add(caller)
    return callers


def _behind_cycle(graph: Mapping[str, set[str]]) -> set[str]:
    """What is left when nodes that no edge enters are removed, again and again."""
    entering = Counter(name for called in graph.values() for name in called)
    removed = [name for name in graph if not entering[name]]
    for node in removed:
        entering.subtract(graph[node])
        removed += (name for name in graph[node] if not entering[name])
    return graph.keys() - removed
