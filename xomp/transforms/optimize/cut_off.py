"""`omp-cut-off-tasks`: stop making tasks in a recursion once there are enough to share.

Divide and conquer makes a task for every node, and libomp spends far longer on a small task than
the task does. OpenMP lets a thread run any task at once. So each thread counts its tasks that
have not started, and while it has a surplus it runs a new one on the spot, in *serial copies* of
the functions, which make no tasks and wait for none. When others take its tasks, it makes more.

This is done only where the program could not tell: no dependences, events or reductions, no
other constructs, and no calls of the OpenMP API or of unknown code.
"""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import IntegerAttr, ModuleOp, StringAttr, SymbolRefAttr, i32, i64
from xdsl.dialects.llvm import LLVMArrayType
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from xomp.analysis.call_graph import CallGraph, callee_of
from xomp.analysis.structure import ancestors, constant_of, descendants
from xomp.dialects import llvm, omp
from xomp.dialects.symbols import Symbols, set_visibility
from xomp.rewrite import Builder, ptr
from xomp.rewrite.constructs import each_module, on_entry
from xomp.transforms.threads.iterations import inline_iteration

SURPLUS = 4
"""Tasks that a thread keeps waiting. The first that a recursion makes are the largest."""

_WAITING = ".omp.waiting_tasks"
_THREADS = 256
_COUNTERS = LLVMArrayType(_THREADS, LLVMArrayType(16, i32))
"""A cache line for each thread. Two threads that share one only make fewer tasks."""

_TASKING = omp.TaskOp | omp.TaskwaitOp | omp.TaskgroupOp | omp.TaskyieldOp
_BINDING_CLAUSES = ("depend_vars", "event_handle", "in_reduction_vars", "task_reduction_vars")
_INDIFFERENT = ("omp.atomic.", "omp.critical", "omp.flush", "omp.terminator", "omp.yield")
_LIBRARY = ("_Fortran", "malloc", "free")
_MONOTONIC = IntegerAttr(llvm.AtomicOrdering.monotonic, i64)


def _can_be_serial(op: Operation) -> bool:
    if isinstance(op, _TASKING):
        return not any(getattr(op, clause, None) for clause in _BINDING_CLAUSES)
    return not op.name.startswith("omp.") or op.name.startswith(_INDIFFERENT)


def _count(b: Builder, counter: SSAValue, change: int) -> None:
    add = IntegerAttr(llvm.AtomicBinOp.add, i64)
    operands = (counter, b.const(change, i32))
    b.value("llvm.atomicrmw", operands, i32, bin_op=add, ordering=_MONOTONIC)


class _Module:
    def __init__(self, symbols: Symbols) -> None:
        self.symbols = symbols
        self.graph = CallGraph(symbols)
        self.bodies = {name: descendants(op) for name, op in self.graph.functions.items()}
        with_tasks = (
            n for n, ops in self.bodies.items() if any(isinstance(o, _TASKING) for o in ops)
        )
        self.tasking = self.graph.calling(with_tasks)
        self.copies: dict[str, str] = {}

    def recursive_tasks(self, name: str) -> list[omp.TaskOp]:
        """The function's tasks, if all lead back to it. Else they may be a long list of jobs."""
        tasks = [op for op in self.bodies[name] if isinstance(op, omp.TaskOp)]
        leading_back = self.graph.calling([name]) if tasks else set[str]()
        if any(leading_back.isdisjoint(self.graph.called_in(task)) for task in tasks):
            return []
        if not tasks or not all(map(self._is_known, self.graph.called_from([name]))):
            return []
        return [
            task for task in tasks if not any(isinstance(op, omp.TaskOp) for op in ancestors(task))
        ]

    def _is_known(self, name: str) -> bool:
        if name in self.bodies:
            return all(map(_can_be_serial, self.bodies[name]))
        function = self.symbols.by_name.get(name)
        if not isinstance(function, llvm.FuncOp):
            return False
        is_maths = name.isalnum() and ptr not in function.function_type.inputs.data
        return is_maths or name.startswith(_LIBRARY)

    def copy_functions(self, names: set[str]) -> list[Operation]:
        """Copies those that lead to a task, still as they are."""
        made: list[Operation] = []
        for name in sorted(names & self.tasking):
            copy = self.symbols[name].clone()
            self.copies[name] = self.symbols.unique(f"{name}.serial")
            copy.properties["sym_name"] = StringAttr(self.copies[name])
            copy.properties["linkage"] = llvm.LinkageAttr("internal")
            set_visibility(copy, "default")
            self.symbols.add(copy)
            made.append(copy)
        return made

    def make_serial(self, ops: list[Operation]) -> None:
        for op in reversed(ops):
            if isinstance(op, omp.TaskOp | omp.TaskgroupOp):
                inline_iteration(Builder.before(op, self.symbols), op, ())
            if isinstance(op, _TASKING):
                Builder.before(op).erase(op)
            elif isinstance(op, llvm.CallOp) and callee_of(op) in self.copies:
                op.properties["callee"] = SymbolRefAttr(self.copies[callee_of(op)])

    def cut_off(self, task: omp.TaskOp) -> None:
        b, serial = Builder.before(task, self.symbols), task.clone()
        if _WAITING not in self.symbols:
            b.define(_WAITING, _COUNTERS)
        thread = b.binary("and", b.ask_runtime("omp_get_thread_num"), _THREADS - 1)
        counter = b.gep(_COUNTERS, b.address_of(_WAITING), 0, thread)
        atomic = {"ordering": _MONOTONIC, "alignment": IntegerAttr(4, i64)}
        waiting = b.value("llvm.load", (counter,), i32, **atomic)
        is_alone = b.icmp("eq", b.ask_runtime("omp_get_num_threads"), 1)

        def defer() -> None:
            _count(b, counter, 1)
            b.insert(place := task.clone())
            _count(on_entry(b, place.region), counter, -1)

        has_enough = b.binary("or", is_alone, b.icmp("sge", waiting, SURPLUS))
        if task.if_expr and constant_of(task.if_expr) is None:
            # The program's own cut-off: below it, no task is worth making.
            has_enough = b.binary("or", has_enough, b.negated(task.if_expr))
        b.if_else(has_enough, lambda: b.insert(serial), defer)
        b.erase(task)
        self.make_serial([serial, *descendants(serial)])


@dataclass(frozen=True)
class CutOffTasksPass(ModulePass):
    """Runs recursive tasks serially while their thread has enough tasks waiting."""

    name = "omp-cut-off-tasks"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for symbols, constructs in each_module(op):
            if _WAITING in symbols or not any(isinstance(c, omp.TaskOp) for c in constructs):
                continue
            module = _Module(symbols)
            found = {
                name: tasks for name in module.bodies if (tasks := module.recursive_tasks(name))
            }
            for copy in module.copy_functions(module.graph.called_from(found)):
                module.make_serial(descendants(copy))
            for task in reversed([task for tasks in found.values() for task in tasks]):
                module.cut_off(task)
