"""`omp.parallel` and `omp.teams`: outline the region, and have each thread or team call it."""

from collections.abc import Mapping, Sequence

from xdsl.dialects.builtin import i32
from xdsl.ir import Attribute, SSAValue

from xomp.abi.runtime import ProcBind
from xomp.dialects import llvm, omp
from xomp.rewrite import Builder, pattern, ptr
from xomp.rewrite.constructs import before_exits, on_entry, remove_clause
from xomp.transforms.threads.libomp import Thread, combine_copies, create_copies
from xomp.transforms.threads.outline import Captures, helper_function
from xomp.transforms.threads.reductions import has_modifier, reductions_of
from xomp.transforms.threads.runners import Shape, run_league
from xomp.transforms.threads.task_reductions import begin_taskgroup, end_taskgroup

_Bind = omp.ClauseProcBindKind
_BINDINGS = {
    _Bind.PRIMARY: ProcBind.PRIMARY,
    _Bind.MASTER: ProcBind.PRIMARY,
    _Bind.CLOSE: ProcBind.CLOSE,
    _Bind.SPREAD: ProcBind.SPREAD,
}


def reduce_in_region(b: Builder, op: omp.ParallelOp | omp.TeamsOp) -> None:
    """Replaces the reduction clause by code at the start and the ends of the region."""
    items = reductions_of(op, b.symbols)
    with_tasks = has_modifier(op, omp.ReductionModifier.TASK)
    start = on_entry(b, op.region)
    copies = create_copies(start, items, in_team=isinstance(op, omp.ParallelOp))
    if with_tasks:
        begin_taskgroup(start, items, copies)
    for end in before_exits(b, op.region):
        if with_tasks:
            end_taskgroup(end)
        combine_copies(end, items, copies, shared=True)
    remove_clause(op, "reduction", copies)


def _outline(
    b: Builder, op: omp.ParallelOp | omp.TeamsOp, inputs: Sequence[Attribute]
) -> tuple[llvm.FuncOp, SSAValue]:
    """A function that runs the region, and the captures that it takes as its last argument."""
    reduce_in_region(b, op)
    captures = Captures(op.region)
    function, inside = helper_function(b, op.name.removeprefix("omp."), inputs)
    captures.unpack_and_inline(inside, function.body.block.args[-1])
    inside.ret()
    captures.store(b, frame := b.alloca(captures.type))
    return function, frame


@pattern
def lower_parallel(op: omp.ParallelOp, b: Builder) -> None:
    if op.num_threads or op.if_expr:
        # To libomp, 0 is no request. Its own way to serialise a region loses the team's number.
        threads = b.resize(op.num_threads or 0, i32)
        threads = b.select(op.if_expr, threads, 1) if op.if_expr else threads
        Thread(b).call("__kmpc_push_num_threads", threads)
    if op.proc_bind_kind:
        Thread(b).call("__kmpc_push_proc_bind", _BINDINGS[op.proc_bind_kind.data])
    function, frame = _outline(b, op, (ptr, ptr, ptr))
    b.call_runtime("__kmpc_fork_call", b.ident(), 1, b.address_of(function), frame)
    b.erase(op)


@pattern
def lower_teams(op: omp.TeamsOp, b: Builder, shapes: Mapping[omp.TeamsOp, Shape]) -> None:
    run_league(b, *_outline(b, op, (ptr,)), shapes[op])
    b.erase(op)
