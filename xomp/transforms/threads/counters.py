"""Dynamic and guided schedules without libomp: the team takes its chunks from one shared counter.

A loop may run many times in one parallel region, with `nowait`, so the counter is never reset.
It counts the iterations of all runs, and each thread knows where its current run starts and stops.
No thread moves the counter past the end of its own run, so a fast one cannot harm a slow one.
"""

from collections.abc import Callable, Generator
from contextlib import contextmanager

from xdsl.dialects.builtin import IntegerAttr, i1, i64
from xdsl.dialects.llvm import LLVMArrayType
from xdsl.ir import SSAValue

from xomp.abi.layout import CACHE_LINE
from xomp.dialects import llvm, omp
from xomp.dialects.llvm import AtomicOrdering
from xomp.rewrite import Builder, struct
from xomp.rewrite.constructs import enclosing, on_entry, whole_loop
from xomp.transforms.threads.iterations import Range

COUNTED = "xomp.counted"
"""On an `omp.wsloop` that is to use a counter."""

_RELAXED = IntegerAttr(AtomicOrdering.monotonic, i64)
_COUNTED_KINDS = (omp.ClauseScheduleKind.DYNAMIC, omp.ClauseScheduleKind.GUIDED)


def team_to_count_for(op: omp.WsloopOp) -> omp.ParallelOp | None:
    """The region that can hold a loop's counter. An orphaned or ordered loop needs libomp."""
    if op.schedule_kind is None or op.schedule_kind.data not in _COUNTED_KINDS:
        return None
    region = enclosing(whole_loop(op))
    return region if isinstance(region, omp.ParallelOp) and op.ordered is None else None


def _zeroed(b: Builder, slot: SSAValue) -> SSAValue:
    b.store(b.const(0), slot)
    return slot


def _shared_counter(b: Builder) -> SSAValue:
    """Alone in its cache line, which every request takes from the other threads."""
    line = b.alloca(LLVMArrayType(CACHE_LINE // 8, i64))
    assert isinstance(line.owner, llvm.AllocaOp)
    line.owner.properties["alignment"] = IntegerAttr(CACHE_LINE, i64)
    return _zeroed(b, line)


@contextmanager
def counted_schedule(
    b: Builder, team: omp.ParallelOp, whole: Range, size: Callable[[SSAValue], SSAValue]
) -> Generator[Range]:
    """This thread's ranges. `size` gives a chunk's length from the iterations that are left."""
    counter = _shared_counter(b.at_op(team))
    entry = on_entry(b, team.region)
    counted_before = _zeroed(entry, entry.alloca(i64))
    start = b.load(i64, counted_before)
    b.store(stop := b.add(start, whole.length(b)), counted_before)
    shift = b.sub(whole.begin, start)

    done = b.split()
    body, claim, look = b.new_block(), b.new_block(), b.new_block(i64)
    # A guess at the counter serves as well as a load: if it is wrong, the claim corrects it.
    b.resume(look, start)
    (begin,) = look.args
    b.cond_br(b.icmp("slt", begin, stop), claim, done)
    b.move_to(claim)
    left = b.sub(stop, begin)
    end = b.add(begin, b.min(size(left), left))
    orderings = {"success_ordering": _RELAXED, "failure_ordering": _RELAXED}
    outcome = b.value("llvm.cmpxchg", (counter, begin, end), struct(i64, i1), **orderings)
    b.cond_br(b.extract(outcome, 1), body, look, (), (b.extract(outcome, 0),))
    b.move_to(body)
    yield Range(b.add(begin, shift), b.add(end, shift))
    b.br(look, end)
    b.resume(done)
