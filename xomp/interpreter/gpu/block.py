"""The threads of one block, and the two ways in which they meet: barriers and shuffles.

The model is stricter than hardware where that exposes a fault. A barrier that some thread never
reaches is reported, where a GPU might hang or carry on. A thread's stack is blanked while it
waits, since on a GPU no other thread could see it.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from xdsl.ir import Operation

from xomp.abi import gpu
from xomp.dialects.diagnostics import place_of
from xomp.interpreter.faults import Fault, Finding, Kind, Note
from xomp.interpreter.memory import read_bytes, write_bytes
from xomp.interpreter.scheduler import Scheduler, Thread, Waiters
from xomp.interpreter.sites import running_op

UNDEFINED_BYTE = 0x5A
_UNDEFINED_WORD = 0x5A5A5A5A
_ALL_LANES = (1 << gpu.WARP_SIZE) - 1


@dataclass
class _Meeting:
    values: dict[int, int] = field(default_factory=dict[int, int])
    """What each thread or lane has brought."""
    waiters: Waiters = field(default_factory=Waiters)


class ThreadBlock:
    def __init__(self, scheduler: Scheduler, index: int, size: int) -> None:
        self.index, self.size = index, size
        self._scheduler = scheduler
        self._numbers: dict[Thread, int] = {}
        self._barrier = _Meeting()
        self._sites: dict[Operation | None, int] = {}
        """The barriers that working threads wait at, each with the first to arrive."""
        self._finished: int | None = None
        self._votes = 0
        self._shuffles: defaultdict[tuple[int, int], _Meeting] = defaultdict(_Meeting)
        """By warp and mask."""

    def run(self, kernel: Callable[[], object], device: int | None) -> None:
        def live() -> None:
            kernel()
            self._finished = self.running()
            self._check_arrivals()

        for number in range(self.size):
            thread = self._scheduler.spawn(f"thread {number} of block {self.index}", live, device)
            self._numbers[thread] = number
        for thread in self._numbers:
            self._scheduler.join(thread)

    def running(self) -> int:
        return self._numbers[self._scheduler.current]

    def barrier(self, vote: int) -> int:
        """Gives the `or` of the votes."""
        meeting, site = self._barrier, running_op()
        meeting.values[self.running()] = vote
        if site is None or gpu.BYSTANDER not in site.attributes:
            self._sites.setdefault(site, self.running())
        self._check_arrivals()
        if len(meeting.values) < self.size:
            self._wait(meeting, "at a barrier")
        else:
            self._barrier, self._sites = _Meeting(), {}
            self._votes = max(meeting.values.values(), key=bool)
            self._scheduler.wake(meeting.waiters)
        return self._votes

    def _check_arrivals(self) -> None:
        if len(self._sites) < (2 if self._finished is None else 1):
            return
        # The end of a region is a barrier too, but the one to blame is that inside it.
        (site, waiter), *others = sorted(
            self._sites.items(), key=lambda entry: not self._barrier.values[entry[1]]
        )
        notes = [Note(place_of(op), f"thread {n} waits here instead") for op, n in others]
        message = f"thread {waiter} of team {self.index} waits at a barrier that others never reach"
        if not others:
            notes.append(Note(None, f"thread {self._finished} has left the kernel"))
        raise Fault(Finding(Kind.DEADLOCK, message, place_of(site), notes=notes))

    def shuffle_down(self, mask: int, word: int, distance: int, last: int) -> int:
        warp, lane = divmod(self.running(), gpu.WARP_SIZE)
        mask &= _ALL_LANES
        if not mask >> lane & 1:
            raise Fault.here(f"lane {lane} takes part in a shuffle whose mask leaves it out")
        meeting = self._shuffles[warp, mask]
        meeting.values[lane] = word
        if len(meeting.values) < mask.bit_count():
            self._wait(meeting, "for the other lanes of a shuffle")
        else:
            del self._shuffles[warp, mask]
            self._scheduler.wake(meeting.waiters)
        source = lane + distance
        return word if source > last else meeting.values.get(source, _UNDEFINED_WORD)

    def _wait(self, meeting: _Meeting, reason: str) -> None:
        stack = self._scheduler.current.stack
        if stack is None or stack.top == stack.bottom:
            self._scheduler.wait(meeting.waiters, reason)
            return
        own = read_bytes(stack.bottom, stack.top - stack.bottom)
        write_bytes(stack.bottom, blank := bytes([UNDEFINED_BYTE]) * len(own))
        self._scheduler.wait(meeting.waiters, reason)
        if read_bytes(stack.bottom, len(own)) != blank:
            raise Fault.here("another thread wrote to this thread's stack", Kind.WILD_POINTER)
        write_bytes(stack.bottom, own)
