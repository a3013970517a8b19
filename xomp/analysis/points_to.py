"""What each value may point to: Andersen's analysis, blind to fields and to the order of ops.

An *object* is the memory of one `alloca` or `malloc`, or a reduction's private copy. All the rest
is `SHARED` memory or `GLOBAL` memory. Facts are added until none is new.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from xdsl.dialects.builtin import IntAttr, i64
from xdsl.ir import Operation, SSAValue

from xomp.abi import gpu
from xomp.analysis.call_graph import CallGraph, evident_callee, reachable
from xomp.analysis.structure import ancestors
from xomp.dialects import llvm, omp

Object = SSAValue | str
GLOBAL, SHARED = "global", "shared"

_CARRIERS = (llvm.LLVMPointerType, llvm.LLVMStructType, llvm.LLVMArrayType)
_COPIES = frozenset(
    f"llvm.{prefix}{name}" for prefix in ("", "intr.") for name in ("memcpy", "memmove")
)


def intrinsic_name(op: Operation) -> str:
    return op.intrin.data if isinstance(op, llvm.CallIntrinsicOp) else op.name


def written_address(op: Operation) -> SSAValue | None:
    if op.name == "llvm.store":
        return op.operands[1]
    if isinstance(op, omp.AtomicReadOp):
        return op.v
    is_bulk = intrinsic_name(op) in _COPIES or intrinsic_name(op).endswith(".memset")
    return op.operands[0] if is_bulk else None


class Pointers:
    def __init__(self, graph: CallGraph, kernel: llvm.FuncOp) -> None:
        self._symbols = graph.symbols.by_name
        self.targets: defaultdict[SSAValue | Operation, set[Object]] = defaultdict(set)
        """Of each value, and of what each function returns."""
        self.contents: defaultdict[Object, set[Object]] = defaultdict(set)
        """The targets of the pointers that each object holds."""
        code = (op for op in graph.needed_by(kernel) if not isinstance(op, llvm.GlobalOp))
        ops = [op for symbol in code for op in symbol.walk()]
        self._integers_point = any(op.name == "llvm.inttoptr" for op in ops)
        named = (op.global_name.string_value() for op in ops if isinstance(op, llvm.AddressOfOp))
        self._called_indirectly = [self._symbols.get(name) for name in named]
        self.contents[GLOBAL].add(GLOBAL)
        for parameter in filter(self._may_point, kernel.body.blocks[0].args):
            self.targets[parameter].add(GLOBAL)
        self._changed = True
        while self._changed:
            self._changed = False
            for op in ops:
                self._visit(op)

    def reachable_from(self, *roots: Object) -> set[Object]:
        return set(reachable(roots, self.contents.__getitem__))

    def _may_point(self, value: SSAValue) -> bool:
        return isinstance(value.type, _CARRIERS) or (self._integers_point and value.type == i64)

    def _add(self, known: set[Object], more: Iterable[Object]) -> None:
        size = len(known)
        known.update(more)
        self._changed |= len(known) > size

    def _flow(self, sources: Sequence[SSAValue], sinks: Sequence[SSAValue]) -> None:
        for source, sink in zip(sources, sinks, strict=False):
            self._add(self.targets[sink], self.targets[source])

    def _loaded(self, address: SSAValue) -> set[Object]:
        return {held for target in self.targets[address] for held in self.contents[target]}

    def _store(self, address: SSAValue, held: set[Object]) -> None:
        for target in self.targets[address]:
            self._add(self.contents[target], held)

    def _visit(self, op: Operation) -> None:
        operands = tuple(op.operands)
        if op.successors:
            arguments = [argument for block in op.successors for argument in block.args]
            self._flow(operands[len(operands) - len(arguments) :], arguments)
        elif op.name == "llvm.store":
            self._store(operands[1], self.targets[operands[0]])
        elif intrinsic_name(op) in _COPIES:
            self._store(operands[0], self._loaded(operands[1]))
        elif op.name == "llvm.return" and operands:
            function = next(each for each in ancestors(op) if isinstance(each, llvm.FuncOp))
            self._add(self.targets[function], self.targets[operands[0]])
        elif isinstance(op, llvm.CallOp) and evident_callee(op) != "malloc":
            self._visit_call(op)
        elif isinstance(op, omp.ReductionClause):
            for copy in op.block_args("reduction_vars"):
                # A descriptor and its data count as one object.
                self._add(self.targets[copy], [copy])
                self._add(self.contents[copy], [copy])
        elif op.results and self._may_point(op.results[0]):
            self._add(self.targets[op.results[0]], self._result(op))

    def _visit_call(self, call: llvm.CallOp) -> None:
        name = evident_callee(call)
        for callee in [self._symbols.get(name)] if name else self._called_indirectly:
            if isinstance(callee, llvm.FuncOp) and callee.body.blocks:
                self._flow(call.operands[call.callee is None :], callee.body.blocks[0].args)
                for result in call.results:
                    self._add(self.targets[result], self.targets[callee])

    def _result(self, op: Operation) -> set[Object]:
        match op.name:
            case "llvm.alloca" | "llvm.call":
                return {op.results[0]}
            case "llvm.mlir.addressof":
                is_shared = op.results[0].type == llvm.LLVMPointerType(IntAttr(gpu.SHARED_SPACE))
                return {SHARED if is_shared else GLOBAL}
            case "llvm.load":
                return self._loaded(op.operands[0])
            case "llvm.getelementptr":
                return self.targets[op.operands[0]]
            case _:
                return {target for operand in op.operands for target in self.targets[operand]}
