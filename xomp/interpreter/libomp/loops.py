"""Worksharing loops whose iterations the runtime hands out, and the two ways to order them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from xomp.abi import runtime
from xomp.abi.runtime import Schedule, ScheduleModifier
from xomp.interpreter.libomp.state import Member, Threads
from xomp.interpreter.machine import INT, WORD, Machine, external

_RUNTIME_SCHEDULES = {1: Schedule.STATIC_CHUNKED, 2: Schedule.DYNAMIC}
"""By `omp_sched_t`. The others are guided."""


@dataclass
class Progress:
    """What the threads of a loop share. Iterations are numbered from 0."""

    handed_out: int = 0
    ordered_turn: int = 0


@dataclass
class Share:
    """One thread's part in a loop."""

    progress: Progress
    iterations: range
    chunks: Iterator[range]
    current: int = 0


@dataclass
class Doacross:
    loops: list[range]
    posted: set[tuple[int, ...]] = field(default_factory=set[tuple[int, ...]])


def _inclusive(first: int, last: int, step: int) -> range:
    return range(first, last + (1 if step > 0 else -1), step)


def _static_chunks(count: int, chunk: int, me: Member) -> Iterator[range]:
    size = me.team.size
    if chunk > 0:
        for start in range(me.number * chunk, count, size * chunk):
            yield range(start, min(start + chunk, count))
    elif me.number < count:
        each, extra = divmod(count, size)
        start = me.number * each + min(me.number, extra)
        yield range(start, start + each + (me.number < extra))


def _shared_chunks(count: int, chunk: int, divisor: int, progress: Progress) -> Iterator[range]:
    """A guided chunk is at least the rest of the loop over `divisor`."""
    while (start := progress.handed_out) < count:
        length = max(chunk, 1, (count - start) // divisor if divisor else 0)
        progress.handed_out = min(start + length, count)
        yield range(start, progress.handed_out)


class Loops:
    def __init__(self, machine: Machine, threads: Threads) -> None:
        self._machine = machine
        self._scheduler = machine.scheduler
        self._threads = threads

    @external("__kmpc_dispatch_init_8")
    def begin(
        self, ident: int, thread: int, schedule: int, first: int, last: int, step: int, chunk: int
    ) -> None:
        me = self._threads.me
        schedule &= ScheduleModifier.MONOTONIC - 1
        if schedule > max(Schedule):
            schedule -= ScheduleModifier.ORDERED
        if schedule == Schedule.RUNTIME:
            kind, chunk = me.task.controls.schedule
            schedule = _RUNTIME_SCHEDULES.get(kind & 0xFF, Schedule.GUIDED)
        iterations, progress = _inclusive(first, last, step), me.meet(Progress())
        if schedule in (Schedule.STATIC, Schedule.STATIC_CHUNKED):
            chunks = _static_chunks(
                len(iterations), 0 if schedule == Schedule.STATIC else chunk, me
            )
        else:
            divisor = 2 * me.team.size if schedule == Schedule.GUIDED else 0
            chunks = _shared_chunks(len(iterations), chunk, divisor, progress)
        me.share = Share(progress, iterations, chunks)

    @external("__kmpc_dispatch_next_8")
    def next_chunk(self, ident: int, thread: int, is_last: int, *bounds: int) -> int:
        self._scheduler.pause()
        share = self._share()
        if (chunk := next(share.chunks, None)) is None:
            return 0
        share.current, iterations = chunk.start, share.iterations
        self._machine.store(INT, is_last, chunk.stop == len(iterations))
        values = (iterations[chunk.start], iterations[chunk[-1]], iterations.step)
        for address, value in zip(bounds, values, strict=True):
            self._machine.store(WORD, address, value)
        return 1

    def _share(self) -> Share:
        share = self._threads.me.share
        assert share is not None
        return share

    @external("__kmpc_ordered")
    def wait_for_turn(self, ident: int, thread: int) -> None:
        me = self._threads.me
        while me.share is not None and me.share.progress.ordered_turn < me.share.current:
            self._scheduler.wait(me.team.waiters, "for its turn in an ordered loop")

    @external("__kmpc_end_ordered")
    def pass_turn(self, ident: int, thread: int) -> None:
        me = self._threads.me
        if me.share is not None and me.share.progress.ordered_turn == me.share.current:
            me.share.progress.ordered_turn += 1
            self._scheduler.wake(me.team.waiters)

    @external("__kmpc_dispatch_fini_8")
    def end_iteration(self, ident: int, thread: int) -> None:
        """An iteration that skipped its ordered region still takes its turn."""
        self.wait_for_turn(ident, thread)
        self.pass_turn(ident, thread)
        self._share().current += 1

    @external("__kmpc_doacross_init")
    def begin_doacross(self, ident: int, thread: int, rank: int, dimensions: int) -> None:
        read = self._machine.load_fields
        loops = [_inclusive(*read(runtime.DOACROSS_DIMENSION, dimensions, i)) for i in range(rank)]
        me = self._threads.me
        me.doacross = me.meet(Doacross(loops))

    def _iteration(self, vector: int) -> tuple[Doacross, tuple[int, ...]]:
        nest = self._threads.me.doacross
        assert nest is not None
        return nest, self._machine.load_words(vector, len(nest.loops))

    @external("__kmpc_doacross_wait")
    def sink(self, ident: int, thread: int, vector: int) -> None:
        nest, iteration = self._iteration(vector)
        team = self._threads.me.team
        exists = all(index in loop for index, loop in zip(iteration, nest.loops, strict=True))
        while exists and team.size > 1 and iteration not in nest.posted:
            self._scheduler.wait(team.waiters, "for an earlier iteration")

    @external("__kmpc_doacross_post")
    def source(self, ident: int, thread: int, vector: int) -> None:
        nest, iteration = self._iteration(vector)
        nest.posted.add(iteration)
        self._scheduler.wake(self._threads.me.team.waiters)

    @external("__kmpc_doacross_fini")
    def end_doacross(self, ident: int, thread: int) -> None:
        self._threads.me.doacross = None
