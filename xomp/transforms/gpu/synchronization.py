"""Regions that one thread runs alone or at a time, and tasks, which run where they are met."""

from xdsl.dialects.builtin import i32

from xomp.dialects import llvm, omp
from xomp.dialects.diagnostics import unsupported
from xomp.rewrite import Builder, pattern, ptr
from xomp.transforms.gpu import hardware
from xomp.transforms.gpu.team import Team, TeamOf


@pattern
def lower_barrier(op: omp.BarrierOp, b: Builder, team_of: TeamOf) -> None:
    team = team_of(op)
    team.barrier(b)
    b.erase(op)


@pattern
def lower_critical(op: omp.CriticalOp, b: Builder) -> None:
    name = op.critical_name.string_value() if op.critical_name else ""
    with hardware.locked(b, f"critical.{name}"):
        b.inline(op.region)
    b.erase(op)


@pattern
def lower_masked(op: omp.MaskedOp, b: Builder, team_of: TeamOf) -> None:
    team = team_of(op)
    with b.if_(b.icmp("eq", team.thread_num(b), b.resize(op.filtered_thread_id or 0, i32))):
        b.inline(op.region)
    b.erase(op)


@pattern
def lower_single(op: omp.SingleOp, b: Builder, team_of: TeamOf) -> None:
    team = team_of(op)
    with b.if_(b.icmp("eq", team.thread_num(b), 0)):
        b.inline(op.region)
    if op.copyprivate_vars and team.is_shared:
        _broadcast(b, team, op)
    if not op.nowait:
        team.barrier(b)
    b.erase(op)


def _broadcast(b: Builder, team: Team, op: omp.SingleOp) -> None:
    """Thread 0 lists its variables in shared memory, and the others copy from them."""
    type = llvm.LLVMArrayType(len(op.copyprivate_vars), ptr)
    table = hardware.shared_variable(b, b.symbols.unique("omp.copyprivate"), type)
    with b.if_(b.icmp("eq", team.thread_num(b), 0)):
        b.store(b.aggregate(type, op.copyprivate_vars), table)
    team.barrier(b)
    with b.if_(b.icmp("ne", team.thread_num(b), 0)):
        for position, name in enumerate(op.copyprivate_syms or ()):
            source = b.load(ptr, b.gep(type, table, 0, position))
            arguments = op.copyprivate_vars[position], source
            b.call(name.string_value(), llvm.LLVMFunctionType([ptr, ptr]), arguments)


_Tasking = omp.TaskOp | omp.TaskgroupOp | omp.TaskwaitOp | omp.TaskyieldOp | omp.DepobjOp


@pattern
def run_at_once(op: _Tasking | omp.OrderedOp | omp.OrderedRegionOp, b: Builder) -> None:
    """For what only orders tasks or iterations, which one thread runs here in order anyway."""
    if isinstance(op, omp.TaskOp) and (op.event_handle or op.in_reduction_vars):
        raise unsupported("a task with 'detach' or 'in_reduction' on a GPU", op)
    if isinstance(op, omp.TaskgroupOp) and op.task_reduction_vars:
        raise unsupported("a task reduction on a GPU", op)
    for region in op.regions:
        b.inline(region)
    b.erase(op)
