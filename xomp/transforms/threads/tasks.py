"""Tasks: outline the region, and hand libomp a record that holds the captures.

The record is libomp's own head followed by the captures, so a task costs one allocation. All
tasks are tied and none is merged, which `untied` and `mergeable` permit.
"""

from collections.abc import Generator, Sequence
from contextlib import contextmanager

from xdsl.dialects.builtin import i32, i64
from xdsl.ir import SSAValue

from xomp.abi.layout import size_of
from xomp.abi.runtime import TASK, TaskField, TaskFlag
from xomp.dialects import llvm, omp
from xomp.rewrite import Builder, Operand, pattern, ptr, struct
from xomp.rewrite.constructs import on_entry, replace_inside
from xomp.transforms.threads.depend import dependences_of
from xomp.transforms.threads.libomp import Thread
from xomp.transforms.threads.outline import Captures, helper_function
from xomp.transforms.threads.reductions import reductions_of
from xomp.transforms.threads.task_reductions import (
    begin_taskgroup,
    end_taskgroup,
    join_reductions,
)

ENTER_IF_DISCARDED = "xomp.enter_if_discarded"
"""Marks a task that starts with a cancellation point, and so can be entered just to clean up."""


@pattern
def lower_task(op: omp.TaskOp, b: Builder) -> None:
    join_reductions(b, op)
    unknown_event = _privatize_event(b, op, op.event_handle) if op.event_handle else None
    captures = Captures(op.region)
    record = struct(TASK, captures.type)
    with _routine(b, "task") as (entry, inside, (_, own)):
        if ENTER_IF_DISCARDED in op.attributes:
            inside.store(inside.const(1, i32), _field(inside, own, TaskField.PART))
        captures.unpack_and_inline(inside, inside.gep(record, own, 0, 1))

    thread, flags = Thread(b), _flags(b, op)
    if op.final and "omp_in_final" in b.symbols:
        # libomp says false until its first region. This one starts it, and admits no thread.
        thread.call("__kmpc_masked", -1)
    request = (flags, size_of(record), 0, b.address_of(entry))
    task = thread.ask("__kmpc_omp_task_alloc", *request)
    captures.store(b, b.gep(record, task, 0, 1))
    if op.event_handle and unknown_event:
        event = b.convert("ptrtoint", thread.ask("__kmpc_task_allow_completion_event", task), i64)
        b.store(event, op.event_handle)
        b.store(event, b.gep(record, task, 0, 1, captures.values.index(unknown_event)))
    if op.priority:
        b.store(b.resize(op.priority, i32), _field(b, task, TaskField.PRIORITY))
    if ENTER_IF_DISCARDED in op.attributes:
        b.store(b.address_of(_destructor(b, entry)), _field(b, task, TaskField.DESTRUCTOR))

    def defer() -> None:
        submit = "__kmpc_omp_task_with_deps" if dependences else "__kmpc_omp_task"
        thread.call(submit, task, *dependences)

    def run_now() -> None:
        if dependences:
            thread.call("__kmpc_omp_taskwait_deps_51", *dependences, 0)
        # libomp records no dependences of an undeferred task, yet its successors must wait for its
        # event. So a stand-in runs the region, and the task is deferred with nothing left to do.
        lingers = bool(dependences and op.event_handle)
        runner = task
        if lingers:
            plain = b.binary("and", b.const(flags, i32), TaskFlag.TIED | TaskFlag.FINAL)
            runner = thread.ask("__kmpc_omp_task_alloc", plain, size_of(TASK), 0, 0)
        with thread.between("__kmpc_omp_task_begin_if0", "__kmpc_omp_task_complete_if0", runner):
            b.call_function(entry, thread.id, task)
        if lingers:
            with _routine(b, "task.done") as (nothing, _, _):
                b.store(b.address_of(nothing), _field(b, task, TaskField.ENTRY))
            defer()

    with dependences_of(b, op) as dependences:
        if op.if_expr:
            b.if_else(op.if_expr, defer, run_now)
        else:
            defer()
    b.erase(op)


@contextmanager
def _routine(b: Builder, role: str) -> Generator[tuple[llvm.FuncOp, Builder, Sequence[SSAValue]]]:
    """A new function that libomp calls with a thread id and a task, and those two arguments."""
    function, inside = helper_function(b, role, (i32, ptr), i32)
    yield function, inside, inside.block.args
    inside.ret(inside.const(0, i32))


def _field(b: Builder, task: SSAValue, field: TaskField) -> SSAValue:
    return b.gep(TASK, task, 0, field)


def _destructor(b: Builder, entry: llvm.FuncOp) -> llvm.FuncOp:
    """libomp calls this after every task, even one that it has discarded."""
    with _routine(b, "task.destroy") as (function, inside, (thread, task)):
        part = inside.load(i32, _field(inside, task, TaskField.PART))
        with inside.if_(inside.icmp("eq", part, 0)):
            inside.call_function(entry, thread, task)
    return function


def _privatize_event(b: Builder, op: omp.TaskOp, handle: SSAValue) -> SSAValue:
    """Gives the task its own handle. Returns the capture that keeps a place for its value."""
    inside = on_entry(b, op.region)
    copy = inside.alloca(i64)
    replace_inside(op, handle, copy)
    placeholder = b.convert("ptrtoint", handle, i64)
    inside.store(placeholder, copy)
    return placeholder


def _flags(b: Builder, op: omp.TaskOp) -> Operand:
    flags = TaskFlag.TIED
    if op.priority:
        flags |= TaskFlag.HAS_PRIORITY
    if op.event_handle:
        flags |= TaskFlag.DETACHABLE
    if ENTER_IF_DISCARDED in op.attributes:
        flags |= TaskFlag.HAS_DESTRUCTOR
    return b.select(op.final, b.const(flags | TaskFlag.FINAL, i32), flags) if op.final else flags


@pattern
def lower_taskgroup(op: omp.TaskgroupOp, b: Builder) -> None:
    begin_taskgroup(b, reductions_of(op, b.symbols, "task_reduction"), op.task_reduction_vars)
    b.inline(op.region, op.task_reduction_vars)
    end_taskgroup(b)
    b.erase(op)


@pattern
def lower_taskwait(op: omp.TaskwaitOp, b: Builder) -> None:
    with dependences_of(b, op) as dependences:
        if dependences:
            Thread(b).call("__kmpc_omp_taskwait_deps_51", *dependences, int(op.nowait is not None))
        else:
            Thread(b).call("__kmpc_omp_taskwait")
    b.erase(op)


@pattern
def lower_taskyield(op: omp.TaskyieldOp, b: Builder) -> None:
    Thread(b).call("__kmpc_omp_taskyield", 0)
    b.erase(op)
