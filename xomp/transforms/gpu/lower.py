"""`omp-to-gpu`: replaces the constructs and `omp_lib` calls of each kernel by plain code.

What they mean depends on the kernel and on the level (see `team`). So a procedure that holds any
is copied for each kernel and level that call it, and nothing is looked up at run time.
"""

from dataclasses import dataclass
from functools import cache, partial

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, StringAttr, SymbolRefAttr, UnitAttr
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from xomp.analysis.call_graph import evident_callee
from xomp.analysis.structure import constant_of
from xomp.dialects import llvm, omp
from xomp.dialects.diagnostics import CompileError, unsupported
from xomp.rewrite import Builder, apply_patterns, pattern
from xomp.rewrite.constructs import constructs_in, on_entry
from xomp.transforms.gpu import forks, hardware, loops, synchronization
from xomp.transforms.gpu.program import SEQUENTIAL, Program, kernel_type
from xomp.transforms.gpu.queries import DEEPEST_LEVEL, ROUTINES
from xomp.transforms.gpu.team import Kernel, Team, TeamOf
from xomp.transforms.threads import atomics
from xomp.transforms.threads.clauses import check_clauses

_KERNEL_CONVENTION = "ptx_kernelcc"
_FOR_A_TEAM = (
    forks.lower_teams,
    forks.lower_parallel,
    loops.lower_loop,
    synchronization.lower_barrier,
    synchronization.lower_masked,
    synchronization.lower_single,
)
_FOR_A_THREAD = (
    synchronization.lower_critical,
    synchronization.run_at_once,
    atomics.lower_atomic.given(partial(hardware.locked, name="atomic")),
    atomics.lower_flush,
)
_PARTS_OF_LOOPS = (omp.DistributeOp, omp.WsloopOp, omp.SimdOp, omp.LastprivateOp)


def _check(op: omp.OpenMPOp) -> None:
    lowered = (each.matches for each in (*_FOR_A_TEAM, *_FOR_A_THREAD))
    if not isinstance(op, (*lowered, *_PARTS_OF_LOOPS)):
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
        for op in constructs_in(function):
            _check(op)
        calls = answer_routine.given(team_of), call_own_copy.given(team_of, self)
        apply_patterns(function, (*calls, refuse_pointer.given(self)), symbols=self.program)
        constructs = (*(each.given(team_of) for each in _FOR_A_TEAM), *_FOR_A_THREAD)
        apply_patterns(function, constructs, backwards=True, symbols=self.program)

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


@pattern
def answer_routine(call: llvm.CallOp, b: Builder, team_of: TeamOf) -> None:
    if answer := ROUTINES.get(evident_callee(call) or ""):
        value = answer(b, team_of(call), *call.operands[call.callee is None :])
        b.replace(call, *(b.resize(value or 0, type) for type in call.result_types))


@pattern
def call_own_copy(call: llvm.CallOp, b: Builder, team_of: TeamOf, lowering: _Lowering) -> None:
    if call.callee is not None:
        call.callee = lowering.callee(call.callee, team_of(call))


@pattern
def refuse_pointer(op: llvm.AddressOfOp, b: Builder, lowering: _Lowering) -> None:
    """A pointer may be called at any level, so there is no one copy to aim it at."""
    symbol = b.symbols.by_name.get(op.global_name.string_value())
    if isinstance(symbol, llvm.FuncOp) and lowering.uses_openmp(symbol):
        raise unsupported("a pointer to a procedure that uses OpenMP on a GPU", op)


@dataclass(frozen=True)
class ToGpuPass(ModulePass):
    """Lowers the OpenMP of GPU kernels to registers, barriers, shuffles and shared memory."""

    name = "omp-to-gpu"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        lowering = _Lowering(Program.of(op))
        for kernel in lowering.program.kernels():
            if kernel.CConv.convention.data != _KERNEL_CONVENTION:
                lowering.lower_kernel(kernel)
