"""`omp.taskloop`, as the loop that a programmer would write:

taskgroup task_reduction(x) {
  for each range of iterations { task private(p) in_reduction(x) { run the range } }
}
"""

from collections.abc import Generator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from xdsl.dialects.builtin import ArrayAttr, DenseArrayBase, SymbolRefAttr, i1, i64
from xdsl.ir import SSAValue

from xomp.dialects import omp
from xomp.dialects.diagnostics import unsupported
from xomp.rewrite import Builder
from xomp.rewrite.constructs import building_in, clauses_of, empty_region
from xomp.transforms.threads.iterations import (
    Iterations,
    Range,
    chunk_size,
    even_share,
    static_schedule,
)
from xomp.transforms.threads.reductions import Reduction, reductions_of

_TASKS_PER_THREAD = 10
_Construct = TypeVar("_Construct", bound=omp.RegionOp)


@contextmanager
def _ranges(b: Builder, op: omp.TaskloopOp, whole: Range) -> Generator[Range]:
    """Only a strict grainsize is exact; otherwise the tasks differ by one iteration at most."""
    if op.grainsize and op.grainsize_mod:
        with static_schedule(b, whole, op.grainsize, 0, 1) as part:
            yield part
        return
    if op.grainsize:
        tasks = b.binary("udiv", whole.end, chunk_size(b, whole, op.grainsize))
    else:
        wanted = op.num_tasks or b.mul(b.ask_runtime("omp_get_num_threads"), _TASKS_PER_THREAD)
        tasks = b.min(b.max(b.resize(wanted, i64), 1), whole.end)
    with b.loop(0, tasks) as task:
        yield even_share(b, whole, task, tasks)


def _clause(name: str, items: Sequence[Reduction], variables: Sequence[SSAValue]) -> dict[str, Any]:
    if not items:
        return {}
    return {
        f"{name}_vars": variables,
        f"{name}_syms": ArrayAttr(SymbolRefAttr(item.recipe.sym_name) for item in items),
        f"{name}_byref": DenseArrayBase.from_list(i1, [item.by_reference for item in items]),
    }


def _construct(b: Builder, kind: type[_Construct], **clauses: Any) -> _Construct:
    op = kind.of(location=b.location, region=empty_region(b.location), **clauses)
    for name in op.bound_clauses():
        for value in op.clause(name):
            op.entry_block.insert_arg(value.type, len(op.entry_block.args))
    return op


def replace_by_tasks(b: Builder, op: omp.TaskloopOp) -> omp.TaskOp:
    """Replaces the taskloop, and gives the task that stands for its body."""
    if op.wrapped is not op.loop_nest:
        raise unsupported("taskloop simd", op)
    iterations = Iterations(b, op.loop_nest)
    joined = reductions_of(op, b.symbols, "in_reduction")
    own = reductions_of(op, b.symbols)
    shared = [item.original for item in (*joined, *own)]
    with ExitStack() as scopes:
        if not op.nogroup:
            clause = _clause("task_reduction", own, op.reduction_vars)
            scopes.enter_context(building_in(b, _construct(b, omp.TaskgroupOp, **clause)))
        part = scopes.enter_context(_ranges(b, op, iterations.whole))
        task = _construct(
            b,
            omp.TaskOp,
            **clauses_of(op, "grainsize", "num_tasks", "nogroup", "reduction", "in_reduction"),
            **_clause("in_reduction", [*joined, *own], shared),
        )
        old = (*(item.argument for item in (*joined, *own)), *op.block_args("private_vars"))
        for argument, copy in zip(old, task.entry_block.args, strict=True):
            argument.replace_all_uses_with(copy)
        with building_in(b, task):
            iterations.run(b, part)
    b.erase(op)
    return task
