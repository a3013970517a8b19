"""Doacross loops: an iteration waits until earlier ones have announced themselves.

libomp is told only of logical iterations. Where `ordered(n)` also covers loops that are not
collapsed, their bounds are unknown, so a whole run of them is announced at its end.
"""

from collections.abc import Generator, Sequence
from contextlib import contextmanager

from xdsl.dialects.builtin import i64
from xdsl.ir import SSAValue

from xomp.abi.runtime import DOACROSS_DIMENSION
from xomp.dialects import omp
from xomp.dialects.diagnostics import CompileError
from xomp.rewrite import Builder
from xomp.rewrite.constructs import before_exits, constructs_in, on_entry
from xomp.transforms.threads.iterations import Iterations
from xomp.transforms.threads.libomp import Thread

PREVIOUS = "xomp.previous"
"""On a sink that names the iteration before this one: `omp_cur_iteration - 1`."""


def _tell(b: Builder, routine: str, number: SSAValue) -> None:
    b.store(number, vector := b.alloca(i64))
    Thread(b).call(routine, vector)


def _wait(b: Builder, number: SSAValue, current: SSAValue) -> None:
    # As unsigned numbers, those before the first iteration come after all others.
    with b.if_(b.icmp("ult", number, current)):
        _tell(b, "__kmpc_doacross_wait", number)


def _number_of(b: Builder, iterations: Iterations, indices: Sequence[SSAValue]) -> SSAValue:
    """Or -1, if no iteration has these indices."""
    tests: list[SSAValue] = []
    for loop, index in zip(iterations.loops, indices, strict=True):
        position = loop.position(b, index)
        exact = b.icmp("eq", b.resize(loop.index(b, position), i64), b.resize(index, i64))
        tests += exact, b.icmp("ult", position, loop.count)
    return b.select(b.all(*tests), iterations.logical(b, indices), -1)


@contextmanager
def dependences(b: Builder, iterations: Iterations, depth: int) -> Generator[None]:
    """Lowers the `omp.ordered` ops of a nest whose clause is `ordered(depth)`."""
    nest, collapsed = iterations.nest, len(iterations.loops)
    if depth < collapsed:
        raise CompileError(f"ordered({depth}) must cover the {collapsed} collapsed loops", nest)
    current = iterations.logical(on_entry(b, nest.region), nest.entry_block.args)
    for op in [op for op in constructs_in(nest) if isinstance(op, omp.OrderedOp)]:
        here, kind = b.at_op(op), op.doacross_depend_type
        if kind is not None and kind.data is omp.ClauseDepend.SOURCE:
            if depth == collapsed:
                _tell(here, "__kmpc_doacross_post", current)
        elif PREVIOUS in op.attributes:
            _wait(here, here.sub(current, 1), current)
        else:
            for start in range(0, len(op.doacross_depend_vars), depth):
                indices = op.doacross_depend_vars[start : start + collapsed]
                _wait(here, _number_of(here, iterations, indices), current)
        b.erase(op)
    for end in before_exits(b, nest.region) if depth > collapsed else ():
        _tell(end, "__kmpc_doacross_post", current)

    bounds = b.aggregate(DOACROSS_DIMENSION, (0, b.max(b.sub(iterations.count, 1), 0), 1))
    b.store(bounds, dimension := b.alloca(DOACROSS_DIMENSION))
    thread = Thread(b)
    thread.call("__kmpc_doacross_init", 1, dimension)
    yield
    thread.call("__kmpc_doacross_fini")
