"""Regions that one thread runs alone or at a time, and tasks, which run where they are met."""

from functools import partial

from xdsl.dialects.builtin import i32

from xomp.dialects import llvm, omp
from xomp.dialects.diagnostics import unsupported
from xomp.rewrite import Builder, ptr
from xomp.transforms.gpu import hardware
from xomp.transforms.gpu.team import Team
from xomp.transforms.threads import atomics
from xomp.transforms.threads.constructs import erase


def lower_barrier(b: Builder, team: Team, op: omp.BarrierOp) -> None:
    team.barrier(b)
    erase(op)


def lower_critical(b: Builder, team: Team, op: omp.CriticalOp) -> None:
    name = op.critical_name.string_value() if op.critical_name else ""
    with hardware.locked(b, f"critical.{name}"):
        b.inline(op.region)
    erase(op)


def lower_atomic(b: Builder, team: Team, op: atomics.AtomicOp) -> None:
    atomics.lower_atomic(b, op, partial(hardware.locked, name="atomic"))


def lower_flush(b: Builder, team: Team, op: omp.FlushOp) -> None:
    atomics.lower_flush(b, op)


def lower_masked(b: Builder, team: Team, op: omp.MaskedOp) -> None:
    with b.if_(b.icmp("eq", team.thread_num(b), b.resize(op.filtered_thread_id or 0, i32))):
        b.inline(op.region)
    erase(op)


def lower_single(b: Builder, team: Team, op: omp.SingleOp) -> None:
    with b.if_(b.icmp("eq", team.thread_num(b), 0)):
        b.inline(op.region)
    if op.copyprivate_vars and team.is_shared:
        _broadcast(b, team, op)
    if not op.nowait:
        team.barrier(b)
    erase(op)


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


def run_at_once(b: Builder, team: Team, op: omp.OpenMPOp) -> None:
    """For what only orders tasks or iterations, which one thread runs here in order anyway."""
    if isinstance(op, omp.TaskOp) and (op.event_handle or op.in_reduction_vars):
        raise unsupported("a task with 'detach' or 'in_reduction' on a GPU", op)
    if isinstance(op, omp.TaskgroupOp) and op.task_reduction_vars:
        raise unsupported("a task reduction on a GPU", op)
    for region in op.regions:
        b.inline(region)
    erase(op)
