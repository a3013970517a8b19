"""`omp.parallel` and `omp.teams`: outline the region, and have libomp call it on each thread."""

from xdsl.dialects.builtin import i32

from xomp.abi.runtime import ProcBind
from xomp.dialects import omp
from xomp.transforms.builder import Builder, ptr
from xomp.transforms.threads.constructs import before_exits, erase, on_entry, remove_clause
from xomp.transforms.threads.libomp import Thread, combine_copies, create_copies
from xomp.transforms.threads.outline import Captures, helper_function
from xomp.transforms.threads.reductions import has_modifier, reductions_of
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


def _fork(b: Builder, op: omp.ParallelOp | omp.TeamsOp, entry_point: str) -> None:
    reduce_in_region(b, op)
    captures = Captures(op.region)
    function, inside = helper_function(b, op.name.removeprefix("omp."), (ptr, ptr, ptr))
    captures.unpack_and_inline(inside, function.body.block.args[2])
    inside.ret()
    captures.store(b, frame := b.alloca(captures.type))
    b.call_runtime(entry_point, b.ident(), 1, b.address_of(function), frame)
    erase(op)


def lower_parallel(b: Builder, op: omp.ParallelOp) -> None:
    if op.num_threads or op.if_expr:
        # To libomp, 0 is no request. Its own way to serialise a region loses the team's number.
        threads = b.resize(op.num_threads or 0, i32)
        threads = b.select(op.if_expr, threads, 1) if op.if_expr else threads
        Thread(b).call("__kmpc_push_num_threads", threads)
    if op.proc_bind_kind:
        Thread(b).call("__kmpc_push_proc_bind", _BINDINGS[op.proc_bind_kind.data])
    _fork(b, op, "__kmpc_fork_call")


def lower_teams(b: Builder, op: omp.TeamsOp) -> None:
    """`league.request_shape` has dealt with the clauses that give the league's size."""
    _fork(b, op, "__kmpc_fork_teams")
