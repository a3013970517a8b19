"""`omp-to-gpu`: replaces the constructs and `omp_lib` calls of each kernel by plain code.

What they mean depends on the kernel and on the level (see `team`). So a procedure that holds any
is copied for each kernel and level that call it, and nothing is looked up at run time.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, StringAttr, SymbolRefAttr, UnitAttr
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from xomp.analysis.call_graph import evident_callee
from xomp.analysis.structure import constant_of
from xomp.dialects import llvm, omp
from xomp.dialects.diagnostics import CompileError, unsupported
from xomp.rewrite import Builder
from xomp.transforms.gpu import forks, loops, synchronization
from xomp.transforms.gpu.program import SEQUENTIAL, Program, kernel_type
from xomp.transforms.gpu.queries import DEEPEST_LEVEL, ROUTINES
from xomp.transforms.gpu.team import Kernel, Team
from xomp.transforms.threads.clauses import check_clauses
from xomp.transforms.threads.constructs import constructs_in, erase, on_entry

_KERNEL_CONVENTION = "ptx_kernelcc"
_LOWERINGS: dict[type[Operation], Callable[[Builder, Team, Any], None]] = {
    omp.TeamsOp: forks.lower_teams,
    omp.ParallelOp: forks.lower_parallel,
    omp.LoopNestOp: loops.lower_loop,
    omp.BarrierOp: synchronization.lower_barrier,
    omp.CriticalOp: synchronization.lower_critical,
    omp.MaskedOp: synchronization.lower_masked,
    omp.SingleOp: synchronization.lower_single,
    omp.FlushOp: synchronization.lower_flush,
    **dict.fromkeys(
        (omp.AtomicReadOp, omp.AtomicWriteOp, omp.AtomicUpdateOp, omp.AtomicCaptureOp),
        synchronization.lower_atomic,
    ),
    **dict.fromkeys(
        (omp.TaskOp, omp.TaskgroupOp, omp.TaskwaitOp, omp.TaskyieldOp, omp.DepobjOp),
        synchronization.run_at_once,
    ),
    **dict.fromkeys((omp.OrderedOp, omp.OrderedRegionOp), synchronization.run_at_once),
}
_PARTS_OF_LOOPS = (omp.DistributeOp, omp.WsloopOp, omp.SimdOp, omp.LastprivateOp)


def _check(op: omp.OpenMPOp) -> None:
    if type(op) not in _LOWERINGS and not isinstance(op, _PARTS_OF_LOOPS):
        raise unsupported(f"'{op.name}' on a GPU", op)
    check_clauses(op)
    if getattr(op, "private_vars", None) or getattr(op, "linear_vars", None):
        raise CompileError("run omp-expand-constructs and omp-privatize first", op)
    modifier = op.reduction_mod if isinstance(op, omp.ReductionClause) else None
    if modifier is not None and modifier.data is omp.ReductionModifier.INSCAN:
        raise unsupported("an inscan reduction on a GPU", op)


def _parallels_around(op: Operation) -> int:
    parent = op.parent_op()
    return 0 if parent is None else _parallels_around(parent) + isinstance(parent, omp.ParallelOp)


def _fits_launch(op: Operation) -> bool:
    """Whether the host has certainly given a construct the sizes that it asks for."""
    if isinstance(op, omp.TeamsOp):
        sizes = op.num_teams_upper, op.thread_limit
    elif isinstance(op, omp.ParallelOp) and not _parallels_around(op):
        sizes = (op.num_threads,)
    else:
        return True
    return op.if_expr is None and all(constant_of(size) for size in sizes if size)


class _Lowering:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.uses_openmp = cache(self._uses_openmp)
        self.copies: dict[tuple[str, Team], str] = {}

    def _uses_openmp(self, function: Operation) -> bool:
        return any(
            op.name.startswith("omp.") or evident_callee(op) in ROUTINES
            for op in self.program.code(function)
        )

    def lower_kernel(self, function: llvm.FuncOp) -> None:
        type, code = kernel_type(function), list(self.program.code(function))
        is_generic, is_bare = type is omp.KernelType.GENERIC, type is omp.KernelType.BARE
        has_workers = is_generic and any(isinstance(op, omp.ParallelOp) for op in code)
        is_exact = is_bare or (not is_generic and all(map(_fits_launch, function.walk())))
        kernel = Kernel(function, type, is_exact, has_workers)
        b = Builder(self.program, function.body.blocks[0], function.location)
        if not is_exact and not any(isinstance(op, omp.TeamsOp) for op in code):
            forks.start_league(on_entry(b, function.body), kernel)
        self.lower_function(function, Team(kernel, int(is_bare)))
        if has_workers:
            forks.add_workers(b, kernel)
        function.CConv = llvm.CallingConventionAttr(_KERNEL_CONVENTION)

    def lower_function(self, function: llvm.FuncOp, team: Team) -> None:
        def team_of(op: Operation) -> Team:
            return Team(team.kernel, min(team.level + _parallels_around(op), DEEPEST_LEVEL))

        if team.level == 0 and team.kernel.type is omp.KernelType.GENERIC:
            function.attributes[SEQUENTIAL] = UnitAttr()
        constructs = constructs_in(function)
        for op in constructs:
            _check(op)
        for op in list(function.walk()):
            if isinstance(op, llvm.CallOp) and evident_callee(op) in ROUTINES:
                self.answer(op, team_of(op))
            elif isinstance(op, llvm.CallOp) and op.callee is not None:
                op.callee = self.callee(op.callee, team_of(op))
            elif isinstance(op, llvm.AddressOfOp):
                self.check_address(op)
        for op in reversed(constructs):
            if op.parent is not None and (lower := _LOWERINGS.get(type(op))):
                lower(Builder.before(op, self.program), team_of(op), op)

    def answer(self, call: llvm.CallOp, team: Team) -> None:
        b = Builder.before(call, self.program)
        value = ROUTINES[evident_callee(call) or ""](b, team, *call.operands[call.callee is None :])
        for result in call.results:
            result.replace_all_uses_with(b.resize(value or 0, result.type))
        erase(call)

    def check_address(self, op: llvm.AddressOfOp) -> None:
        """A pointer may be called at any level, so there is no one copy to aim it at."""
        symbol = self.program.by_name.get(op.global_name.string_value())
        if isinstance(symbol, llvm.FuncOp) and self.uses_openmp(symbol):
            raise unsupported("a pointer to a procedure that uses OpenMP on a GPU", op)

    def callee(self, reference: SymbolRefAttr, team: Team) -> SymbolRefAttr:
        name = reference.string_value()
        original = self.program[name]
        if not isinstance(original, llvm.FuncOp) or not self.uses_openmp(original):
            return reference
        if (name, team) not in self.copies:
            copy = original.clone()
            copy.sym_name = StringAttr(self.program.unique(f"{name}.level{team.level}"))
            self.program.add(copy)
            self.copies[name, team] = copy.sym_name.data
            self.lower_function(copy, team)
        return SymbolRefAttr(self.copies[name, team])


@dataclass(frozen=True)
class ToGpuPass(ModulePass):
    """Lowers the OpenMP of GPU kernels to registers, barriers, shuffles and shared memory."""

    name = "omp-to-gpu"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        lowering = _Lowering(Program.of(op))
        for kernel in lowering.program.kernels():
            if kernel.CConv.convention.data != _KERNEL_CONVENTION:
                lowering.lower_kernel(kernel)
